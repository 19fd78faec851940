"""The script that has Storm build a program. It imports nothing of satmdp, so it starts quickly.

It runs in a process of its own, because Storm logs to standard output, ignores Ctrl-C, and takes
its process down on a division by zero. In the folder that it is given, it reads
request.json, and writes answer.json and model.drn.
"""

import json
import os
import sys
from pathlib import Path
from typing import Any

import stormpy


def answer(request: dict[str, Any]) -> dict[str, Any]:
    if stormpy.__version__.startswith("1."):
        raise ValueError("stormpy 2.0 or later is needed; `pip install --upgrade stormpy`")
    program = _parse(request["text"], request)
    states, transitions = _size(program, request["most_states"])
    size = {"states": states, "transitions": transitions}
    if states > request["most_states"] or transitions > request["most_transitions"]:
        return size
    model = _build(program, request["rewards"])
    deadlocks = list(model.labeling.get_states("deadlock"))
    paying = [r for r in request["rewards"] if model.get_reward_model(r).has_state_rewards]
    if deadlocks and paying:
        # Storm drops a deadlock's reward. Loops find no new state, so the numbering is the same.
        looping = _build(_parse(request["looping"], request), paying)
        for name in paying:
            whole, short = looping.get_reward_model(name), model.get_reward_model(name)
            for state in deadlocks:
                short.set_state_reward(state, whole.get_state_reward(state))
    stormpy.io.export_to_drn(model, "model.drn")
    return size | {
        "deadlocks": len(deadlocks),
        "labels": sorted(model.labeling.get_labels() - {"deadlock"}),
        "fractional_guard": next((text for text in _guards(program) if "/" in text), None),
    }


def _parse(text: str, request: dict[str, Any]) -> Any:
    if request["is_jani"]:
        program, _ = stormpy.parse_jani_model_from_string(text, property_filter=[])
    else:
        Path("program").write_text(text, encoding="utf-8")
        program = stormpy.parse_prism_program("program", prism_compatibility=True)
    if program.model_type.name not in ("MDP", "DTMC"):
        raise ValueError(f"only an MDP or a DTMC can be read, not a {program.model_type.name}")
    given = request["constants"]
    undefined = [constant.name for constant in program.constants if not constant.defined]
    for name in given:
        if name not in undefined:
            listing = ", ".join(undefined) or "none"
            raise ValueError(f"{name!r} is not among its undefined constants: {listing}")
    if missing := [f"{name}=..." for name in undefined if name not in given]:
        raise ValueError(f"it has undefined constants; give --constants {','.join(missing)}")
    definitions = ",".join(f"{name}={value}" for name, value in given.items())
    program, _ = stormpy.instantiate_constants(program, definitions)
    _check_initial_values(program)
    return program


def _check_initial_values(program: Any) -> None:
    """Storm lets one that is out of range wrap around, whatever its options."""
    if isinstance(program, stormpy.io.JaniModel):
        scopes = [program.global_variables, *(a.variables for a in program.automata)]
        ranges = [
            (v.name, v.type.lower_bound, v.init_expression, v.type.upper_bound)
            for scope in scopes
            for v in scope
            if isinstance(v.type, stormpy.io.BoundedType)
        ]
    else:
        scopes = [program.global_integer_variables, *(m.integer_variables for m in program.modules)]
        ranges = [
            (v.name, v.lower_bound_expression, v.initial_value_expression, v.upper_bound_expression)
            for scope in scopes
            for v in scope
        ]
    for name, *expressions in ranges:
        # Only its text shows that an expression is absent.
        values = [e.evaluate_as_double() for e in expressions if "::notinitialized" not in str(e)]
        if values != sorted(values):
            raise ValueError(f"the initial value of {name!r} is out of its range")


def _size(program: Any, most: int) -> tuple[int, int]:
    """A program may have no end of states, and only the builder for floats can stop at a limit."""
    limit = stormpy.developer.ExplicitModelBuilderOptions[float]()
    limit.exploration_state_limit = most + 1
    model = stormpy.developer.make_explicit_model_builder[float](
        stormpy.io.SymbolicModelDescription(program), stormpy.BuilderOptions(), None, limit
    ).build()
    return model.nr_states, model.nr_transitions


def _build(program: Any, rewards: list[str]) -> Any:
    # Only a property can select reward structures. One that is not chosen may be irrational.
    wanted = [stormpy.parse_property(f'R{{"{name}"}}=? [C]', program) for name in rewards]
    options = stormpy.BuilderOptions(wanted or None)
    options.set_build_all_labels()
    # A chain's only choice mixes all enabled commands, so none of their labels names it.
    options.set_build_choice_labels(program.model_type.name == "MDP")
    # Otherwise an update out of range wraps around, and probabilities need not sum to 1.
    options.set_exploration_checks(True)
    return stormpy.build_model[stormpy.Rational](program, options=options)


def _guards(program: Any) -> list[str]:
    if isinstance(program, stormpy.io.JaniModel):
        return [str(edge.guard) for automaton in program.automata for edge in automaton.edges]
    return [str(c.guard_expression) for module in program.modules for c in module.commands]


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    try:
        result = answer(json.loads(Path("request.json").read_bytes()))
    except Exception as error:  # Storm's own exceptions arrive as several of Python's
        result = {"error": str(error)}
    Path("answer.json").write_text(json.dumps(result))
