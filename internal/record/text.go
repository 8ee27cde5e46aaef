package record

import "errors"

// ErrBareCR is about a line of a file whose format knows only LF and CRLF.
var ErrBareCR = errors.New("it ends in a carriage return alone; save the file with LF or CRLF line ends")
