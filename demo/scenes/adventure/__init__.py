"""Click to walk through two rooms, and fetch a lantern to light the beacon."""
