"""One front end for each input language, each producing `spirula.ir`."""
