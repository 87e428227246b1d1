"""What every other package needs: limits, argument checks, saved state and bit tricks."""
