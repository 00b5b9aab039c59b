package main

import "os"

// peakMegabytes is zero, since Windows does not tell it of a process that has ended.
func peakMegabytes(*os.ProcessState) float64 { return 0 }
