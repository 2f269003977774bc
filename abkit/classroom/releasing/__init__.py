"""Make what students receive: the blank notebook, the kit and the handout."""
