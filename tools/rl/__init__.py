"""Battles as PettingZoo and Gymnasium environments. They need the `rl` extra."""

try:
    import gymnasium

    from .gym_envs import BattleEnv, BattleVectorEnv
    from .zoo_envs import CommandersEnv, SquadsEnv
except ModuleNotFoundError as error:
    error.add_note("The environments need PettingZoo and Gymnasium: pip install 'entworld[rl]'")
    raise

__all__ = ["BattleEnv", "BattleVectorEnv", "CommandersEnv", "SquadsEnv"]

gymnasium.register("entworld/Battle-v0", f"{__name__}:BattleEnv", vector_entry_point=f"{__name__}:BattleVectorEnv")
