// Command actor is the static Linux program that fixture pods run.
package main

import (
	"os"

	"github.com/seatrial/seatrial/harness/internal/env/actor"
)

func main() { os.Exit(actor.Main(os.Args[1:])) }
