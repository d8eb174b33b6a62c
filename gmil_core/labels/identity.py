"""Statements follow a file's content, not its name."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Mapping

from gmil_core.labels.statements import FileRef


class FileIndex:
    """Some files, each name with its content's digest, or a blank where that is not known."""

    def __init__(self, contents: Mapping[str, str], successors: Mapping[str, str] | None = None) -> None:
        self.contents = contents
        self._successors = successors or {}
        self._names: dict[str, list[str]] = defaultdict(list)
        for name, content in contents.items():
            self._names[content].append(name)

    def ref(self, name: str) -> FileRef:
        return FileRef(name, self.contents.get(name, ""))

    def find(self, file: FileRef) -> str | None:
        """The name that the file has now. Among copies, the one whose name ends most like its own."""
        here = self.contents.get(file.name)
        if here == "" or not file.content:
            return None if here is None else file.name
        tried = set()
        content: str | None = file.content
        while content and content not in tried:
            if content == here:
                return file.name
            if copies := self._names.get(content):
                return max(copies, key=lambda name: len(os.path.commonprefix([name[::-1], file.name[::-1]])))  # noqa: RUF071
            tried.add(content)
            content = self._successors.get(content)
        return None

    def was_replaced(self, file: FileRef) -> bool:
        return file.name in self.contents and self.find(file) is None
