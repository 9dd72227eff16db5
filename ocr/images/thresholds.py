"""The tuned numbers for image files."""

MIN_SCANNER_DPI, MAX_SCANNER_DPI = 100.0, 4800.0  # stated resolutions that a scanner gives
MIN_DPI = 50  # a lower stated resolution is ignored
MAX_PIXEL_ASPECT = 4  # the ratio between the two stated resolutions, as of a fax
MAX_PAPER_SIDE = 17.5  # inches, at a low resolution; a camera's 72 dpi would make a poster
SCREEN_DPI = 96.0  # assumed for a small image with no plausible resolution
JPEG_QUALITY = 90  # out of 100, for photos in a format that PDF cannot hold
