"""What every other package needs: limits, argument checks, saved state, containers and bits."""
