"""What every scene shares: the window, input, drawing and the fixed step."""
