"""COCO's C interface: a coco.c and a coco.h, and the Python process that they talk to."""
