"""The package's version, where the build can read it without importing anything."""

VERSION = "0.6.0"
