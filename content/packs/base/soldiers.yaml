# Damage is health a second, ranges are metres, and speed is metres a second.
prototypes:
  assault:
    SoldierType:
      health: 130
      speed: 5
      weapons:
        submachine_gun: {damage: 12, best: [0, 16], reach: 30}
  rifleman:
    SoldierType:
      health: 100
      speed: 4.5
      weapons:
        rifle: {damage: 8, best: [10, 25], reach: 38}
        pistol: {damage: 4, best: [0, 8], reach: 20}
  gunner:
    SoldierType:
      health: 90
      speed: 3.5
      weapons:
        machine_gun: {damage: 9, best: [30, 32], reach: 42}
        pistol: {damage: 4, best: [0, 8], reach: 20}
  sniper:
    SoldierType:
      health: 70
      speed: 4
      weapons:
        sniper_rifle: {damage: 7, best: [38, 48], reach: 60}
        pistol: {damage: 4, best: [0, 8], reach: 20}
