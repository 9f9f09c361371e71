# Damage is health a second, ranges are metres, and speed is metres a second. A soldier's profile is its
# share of the fire on its squad, so in a mixed squad the tough shield the fragile.
prototypes:
  assault:
    SoldierType:
      health: 160
      speed: 4.2
      profile: 4
      weapons:
        submachine_gun: {damage: 10, best: [0, 14], reach: 28}
  rifleman:
    SoldierType:
      health: 75
      speed: 4
      profile: 1.2
      weapons:
        rifle: {damage: 9, best: [14, 23], reach: 36}
        pistol: {damage: 4, best: [0, 8], reach: 20}
  gunner:
    SoldierType:
      health: 50
      speed: 4
      profile: 0.4
      weapons:
        machine_gun: {damage: 11, best: [29, 32], reach: 42}
        pistol: {damage: 4, best: [0, 8], reach: 20}
  sniper:
    SoldierType:
      health: 30
      speed: 4
      profile: 0.2
      weapons:
        sniper_rifle: {damage: 8, best: [38, 44], reach: 54}
        pistol: {damage: 4, best: [0, 8], reach: 20}

  storm_squad: {soldiers: [assault, assault, assault, rifleman, gunner]}
  line_squad: {soldiers: [assault, rifleman, rifleman, gunner, sniper]}
  support_squad: {soldiers: [assault, rifleman, gunner, sniper, sniper]}
