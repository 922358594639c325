"""A shell that runs nothing: it works out which commands a script would start, and with which words."""

import copy
import re
from collections.abc import Mapping, Sequence

from tree_sitter import Node

from imagegen.model.origin import Origin
from imagegen.read.machine.files import File
from imagegen.read.machine.machine import Machine
from imagegen.read.machine.unknown import CHECK_THE_IMAGE, quoted
from imagegen.read.shell import branches
from imagegen.read.shell.branches import Exit, Jump, Return
from imagegen.read.shell.builtins import BUILTINS
from imagegen.read.shell.command import DONE, NO_ANSWER, Command, Program, Result, Status
from imagegen.read.shell.conditions import Condition
from imagegen.read.shell.parameters import BREAK
from imagegen.read.shell.redirects import Redirects
from imagegen.read.shell.syntax import REDIRECTS, Script, child_of_type, statements
from imagegen.read.shell.variables import assignment, declare
from imagegen.read.shell.words import Expander

_DEEPEST_CALL = 16
_MAY_INSTALL = re.compile(r"\b(pip[0-9.]*|uv|conda|mamba|micromamba|poetry|pixi)\b|\.sh\b")
_GROUPS = ("program", "compound_statement", "do_group", "variable_assignments")


class Shell:
    def __init__(
        self, machine: Machine, programs: Program, variables: Mapping[str, str], folder: str
    ) -> None:
        self.machine = machine
        self.programs = programs
        self.variables = {**variables, "PWD": folder}
        self.exported = set(variables)
        self.functions: dict[str, tuple[Script, Node]] = {}
        # What the running function's `local` hides, and None for a variable that was not set.
        self.hidden: dict[str, str | None] = {}
        # The test that could not be decided, while in a branch that depends on it.
        self.condition: Origin | None = None
        # A failure here would fail the build, so a working build has none.
        self.must_succeed = True
        # After `set -a`.
        self.exports_all = False
        # It runs the text that `sh -c` was given.
        self.is_sh = False
        # A startup file, `source` or `eval` may have given it functions and a PATH that were not read.
        self.is_set_up = False
        self.script = Script("", Origin(""))
        self.input: File | None = None
        self._depth = 0

    @property
    def folder(self) -> str:
        return self.variables.get("PWD") or "/"

    @property
    def expander(self) -> Expander:
        return Expander(self.variables, self.machine.budget, self._output_of)

    def subshell(self) -> "Shell":
        other = copy.copy(self)
        other.variables, other.exported = dict(self.variables), set(self.exported)
        other.functions, other.hidden = dict(self.functions), {}
        self.machine.budget.spend(len(self.variables) / 100)
        return other

    def started_by(self, command: Command) -> "Shell":
        """A new shell, which sees only what was exported."""
        other = Shell(self.machine, self.programs, command.variables, command.folder)
        other.condition, other.is_set_up, other._depth = self.condition, self.is_set_up, self._depth
        return other

    def run_to_end(self, script: Script, arguments: Sequence[str] | None = None) -> Result:
        try:
            return self.call(script, script.root, arguments)
        except Jump as jump:
            return jump.result

    def call(self, script: Script, body: Node, arguments: Sequence[str] | None = None) -> Result:
        """Run a function or a sourced script in this shell."""
        if self._depth >= _DEEPEST_CALL:
            return NO_ANSWER
        outer_script, outer_arguments = self.script, self.variables.get("@", "")
        self.script = script
        self._depth += 1
        if arguments is not None:
            self.variables["@"] = BREAK.join(arguments)
        try:
            return self.run(body)
        except Return as jump:
            return jump.result
        finally:
            self.script = outer_script
            self._depth -= 1
            if arguments is not None:
                self.variables["@"] = outer_arguments

    def run_all(self, nodes: Sequence[Node]) -> Result:
        status, outputs = Status.YES, []
        must_succeed = self.must_succeed
        try:
            for node in nodes:
                self.must_succeed = must_succeed and node is nodes[-1]
                status, output = self.run(node)
                outputs.append(output)
        except Jump as jump:
            jump.result = Result(jump.result.status, "".join(outputs) + jump.result.output)
            raise
        finally:
            self.must_succeed = must_succeed
        return Result(status, "".join(outputs))

    def run(self, node: Node, redirects: Sequence[Node] = ()) -> Result:
        """The parser hangs a redirect on a whole list or pipeline, but it belongs to the last command."""
        self.machine.budget.spend()
        kind = node.type
        if kind == "redirected_statement":
            body = node.child_by_field_name("body")
            own = [child for child in node.children if child.type in REDIRECTS]
            return self.run(body, [*own, *redirects]) if body else DONE
        if kind == "list":
            return branches.run_list(self, node, redirects)
        if kind == "pipeline":
            return self._pipeline(node, redirects, self.input)
        if kind == "negated_command":
            status = self.run(node.children[-1], redirects).status
            return Result({Status.YES: Status.NO, Status.NO: Status.YES}.get(status, Status.UNKNOWN))
        return self._redirected(node, redirects)

    def _redirected(self, node: Node, nodes: Sequence[Node]) -> Result:
        redirects = Redirects(self.script, self.expander, self.machine.files, self.folder)
        redirects.add([*(child for child in node.children if child.type in REDIRECTS), *nodes])
        if redirects.version_as_input:
            what = (
                f"The shell takes <{redirects.version_as_input} for a file to read, and stops: No such file."
            )
            remedy = "Put the requirement in quotes, as in 'numpy<2'."
            is_sure = self.must_succeed and not self.condition
            self.machine.omissions.fault(what, remedy, self.script.origin(node), is_sure=is_sure)
        outer_input = self.input
        self.input = redirects.input or outer_input
        try:
            result = self._statement(node, redirects.stray_words)
        finally:
            self.input = outer_input
        result = redirects.deliver(result, self.script.origin(node))
        if not redirects.sequel:
            return result
        joiner, sequel = redirects.sequel
        if joiner == "|":
            start = redirects.input.start if redirects.input else self.script.origin(node)
            return self._pipeline(sequel, (), File(start, result.output))
        return self.run(sequel) if joiner == "&&" else result

    def _statement(self, node: Node, stray_words: Sequence[Node]) -> Result:
        kind = node.type
        if kind == "command":
            return self._command(node, stray_words)
        if kind in branches.COMPOUND:
            return branches.COMPOUND[kind](self, node)
        if kind == "test_command" or self.script.between(node.start_byte, node.start_byte + 2) == "((":
            return self._test(node)
        if kind in _GROUPS:
            return self.run_all(statements(node.children))
        if kind == "subshell":
            return self.subshell()._isolated(node)
        if kind == "variable_assignment":
            name, value = assignment(self, node)
            self.variables[name] = value
            self.exported |= {name} if self.exports_all else set()
        elif kind in ("declaration_command", "unset_command"):
            declare(self, node)
        elif kind == "function_definition":
            title, body = node.child_by_field_name("name"), node.child_by_field_name("body")
            if title and body:
                self.functions[self.script.text(title)] = self.script, body
        elif kind == "ERROR":
            self._report_unparsed(node)
            return NO_ANSWER
        return DONE

    def _isolated(self, node: Node) -> Result:
        try:
            return self.run_all(statements(node.children))
        except Jump as jump:
            return jump.result

    def _pipeline(self, node: Node, redirects: Sequence[Node], piped: File | None) -> Result:
        result = DONE
        parts = statements(node.children)
        for part in parts:
            # After a redirect, the parser takes `b && c` in `a | b && c` for one part of the pipeline.
            shell = self if part.type == "list" else self.subshell()
            if shell is not self and part is not parts[-1]:
                # A pipeline's status is that of its last command.
                shell.must_succeed = False
            outer_input, shell.input = shell.input, piped
            try:
                result = shell.run(part, redirects if part is parts[-1] else ())
            except Exit as jump:
                result = jump.result
            finally:
                shell.input = outer_input
            piped = File(self.script.origin(part), result.output, is_generated=True)
        return result

    def _command(self, node: Node, stray_words: Sequence[Node]) -> Result:
        if child_of_type(node, "ERROR"):
            self._report_unparsed(node)
        parts = [*node.children_by_field_name("name"), *node.children_by_field_name("argument"), *stray_words]
        origins: dict[str, Origin] = {}
        words: list[str] = []
        for text, origin in self.script.words(parts):
            if text.startswith("<("):
                expanded = [self._as_file(text[2:-1], origin, len(words))]
            else:
                expanded = self.expander.words(text)
            words += expanded
            origins |= dict.fromkeys(expanded, origin)
        own = dict(assignment(self, child) for child in node.children if child.type == "variable_assignment")
        if not words:
            self.variables.update(own)
            return DONE
        self.machine.budget.spend(len(self.exported) / 100)
        exported = {name: value for name, value in self.variables.items() if name in self.exported}
        command = Command(
            words, self, exported | own, self.folder, self.script.origin(node), self.input, origins
        )
        if words[0] in self.functions:
            self.variables.update(own)
            return self._call_function(words[0], words[1:])
        return BUILTINS.get(words[0], self.programs)(command)

    def _call_function(self, name: str, arguments: Sequence[str]) -> Result:
        outer, self.hidden = self.hidden, {}
        try:
            return self.call(*self.functions[name], arguments)
        finally:
            for variable, value in self.hidden.items():
                if value is None:
                    self.variables.pop(variable, None)
                else:
                    self.variables[variable] = value
            self.hidden = outer

    def _as_file(self, command: str, origin: Origin, position: int) -> str:
        path = f"/dev/fd/{position}"
        self.machine.files.place(path, File(origin, self._output_of(command), is_generated=True))
        return path

    def _test(self, node: Node) -> Result:
        text = self.script.text(node)
        if text.startswith("(("):
            return Result(Status.UNKNOWN)
        is_double = text.startswith("[[")
        inside = text[2:-2] if is_double else text[1:-1]
        words = self.expander.words(inside, split_values=not is_double)
        return Result(Status.of(Condition(self.machine.files, self.folder, is_double).holds(words)))

    def _output_of(self, text: str) -> str:
        origin = self.script.origin(self.script.root)
        script = Script(re.sub(r"^\s*<", "cat ", text), origin)
        return self.subshell().run_to_end(script).output.rstrip("\n")

    def _report_unparsed(self, node: Node) -> None:
        text = self.script.text(node)
        if _MAY_INSTALL.search(text):
            what = f"The shell text {quoted(text)} could not be parsed."
            remedy = f"Check its quotes and brackets. {CHECK_THE_IMAGE}"
            self.machine.omissions.gap(what, remedy, self.script.origin(node))
