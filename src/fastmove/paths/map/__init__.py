"""What a grid stores: open cells, costs, move tables, regions and agent maps."""
