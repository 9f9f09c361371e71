"""The rules of a battle on a zone graph: set-up, threat, combat, marching, reinforcements and victory."""
