"""Many elements behind one datapath, each an entry in a table of weights."""
