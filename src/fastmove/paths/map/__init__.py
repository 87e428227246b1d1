"""What a grid stores: open cells, costs, thin walls and links, and the tables derived from them."""
