"""Download a link. All of this runs in a confined step, behind the network gate."""
