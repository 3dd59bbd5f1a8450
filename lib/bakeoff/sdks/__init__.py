"""One folder per SDK, with everything that names it. Only a worker imports the vendor's code."""
