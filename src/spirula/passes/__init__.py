"""Analyses of the IR and IR to IR passes, one a file. A pass changes its module in place."""
