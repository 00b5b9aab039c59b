// Command history measures how many real bugs lint --explore finds, in the histories of public charts.
//
//	go run ./harness/internal/tools/history --clones DIR --draw 4 candidates OWNER/NAME...
//	go run ./harness/internal/tools/history --clones DIR --draw 1 --half unseen --seatrial PATH --helm PATH measure [COMMIT...]
//
// DIR holds each clone as OWNER/NAME. A draw's number is its seed. candidates prints the fixes that fixes.tsv does not have
// yet, to be labelled from the top and added to it. measure prints what each tool says before a fix and no longer at it.
// It fetches nothing.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
)

func main() {
	folder := flag.String("clones", "", "the folder that holds each clone as OWNER/NAME")
	seed := flag.Int("draw", 1, "the number of the draw")
	half := flag.String("half", "development", "the half to measure: development or unseen")
	seatrial := flag.String("seatrial", "", "the seatrial command to measure")
	helm := flag.String("helm", "", "the helm command to measure")
	work := flag.String("work", filepath.Join(os.TempDir(), "seatrial-history"), "the folder in which the charts are checked out and kept")
	flag.Parse()

	known, err := parseFixes(fixesFile)
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	switch flag.Arg(0) {
	case "candidates":
		err = printCandidates(ctx, clones(*folder), flag.Args()[1:], *seed, known)
	case "measure":
		bugs, found := halves(known, *seed)[*half]
		if !found {
			log.Fatalf("--half is development or unseen, not %q", *half)
		}
		if commits := flag.Args()[1:]; len(commits) > 0 {
			bugs = slices.DeleteFunc(bugs, func(bug fix) bool { return !slices.Contains(commits, bug.commit) })
		}
		err = measure(ctx, checkouts{clones: clones(*folder), folder: *work}, bugs, tools(*seatrial, *helm))
	default:
		err = errors.New("give a command: candidates or measure")
	}
	if err != nil {
		log.Fatal(err)
	}
}

func printCandidates(ctx context.Context, clones clones, repositories []string, seed int, known []fix) error {
	candidates, err := draw(ctx, clones, repositories, seed, known)
	for _, candidate := range candidates {
		fmt.Printf("%d\t%s\t%s\t%s\n", seed, candidate.repository, candidate.commit, candidate.chart)
	}
	return err
}
