"""The source distribution. By itself, setuptools takes some of the tests and none of what they need."""

from setuptools.command.sdist import sdist


class WithTestsAndDocs(sdist):  # type: ignore[misc]
    def make_distribution(self) -> None:
        for folder in ("tests", "docs"):
            self.filelist.graft(folder)
        self.filelist.global_exclude("__pycache__/*")
        self.filelist.sort()
        self.filelist.remove_duplicates()
        super().make_distribution()
