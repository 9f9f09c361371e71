"""Ents and battles as PettingZoo and Gymnasium environments. They need the `rl` extra."""

try:
    import gymnasium

    from .ent_arrays import EntsArrayEnv
    from .ent_envs import EntEnv, EntsEnv
    from .gym_envs import BattleEnv, BattleVectorEnv
    from .zoo_envs import CommandersEnv, SquadsEnv
except ModuleNotFoundError as error:
    error.add_note("The environments need PettingZoo and Gymnasium: pip install 'entworld[rl]'")
    raise

__all__ = ["BattleEnv", "BattleVectorEnv", "CommandersEnv", "EntEnv", "EntsArrayEnv", "EntsEnv", "SquadsEnv"]

gymnasium.register("entworld/Battle-v0", f"{__name__}:BattleEnv", vector_entry_point=f"{__name__}:BattleVectorEnv")
gymnasium.register("entworld/Ent-v0", f"{__name__}:EntEnv")
