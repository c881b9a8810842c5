"""`python -m coco_clustering` is the `coco-clustering` command."""

from coco_clustering.cli.main import main

if __name__ == "__main__":
    main()
