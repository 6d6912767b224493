"""Measure the pixel debate, or train its judges."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(options: argparse.Namespace) -> None:
    raise NotImplementedError
