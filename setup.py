"""Build jstdci from settings.ini, the one place that holds its metadata."""

from configparser import ConfigParser
from pathlib import Path

from setuptools import find_packages, setup

parser = ConfigParser()
parser.read("settings.ini", encoding="utf-8")
settings = parser["DEFAULT"]
oldest, newest = (int(settings[f"{end}_python"].removeprefix("3.")) for end in ("min", "max"))

setup(
    name=settings["lib_name"],
    version=settings["version"],
    description=settings["description"],
    long_description=Path("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    keywords=settings["keywords"],
    author=settings["author"],
    license="Apache-2.0",
    python_requires=f">={settings['min_python']}",
    classifiers=[f"Programming Language :: Python :: 3.{n}" for n in range(oldest, newest + 1)],
    packages=find_packages(include=["jstdci", "jstdci.*"], exclude=["jstdci.benchmark"]),
    package_data={"jstdci": ["py.typed", "data/*"]},
    install_requires=settings["requirements"].split(),
    extras_require={
        extra: settings[f"{extra}_requirements"].split()
        for extra in ("distributed", "encoder", "japanese", "chinese", "benchmark", "dev")
    },
    entry_points={"console_scripts": settings["console_scripts"].split()},
)
