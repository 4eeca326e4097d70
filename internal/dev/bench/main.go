//go:build unix

// Command bench measures tfsurgeon beside its peers, and prints Markdown tables. Run it with `make bench`.
package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
)

func main() {
	sizes := flag.String("sizes", "1000,10000,100000", "numbers of instances, rising; the one resource has half of each")
	runs := flag.Int("runs", 3, "runs of each of our commands; the median is reported")
	only := flag.String("only", "", "run only the cases whose names match this regular expression")
	objects := flag.Int("objects", 1000, "number of objects in the case named adopt")
	baseline := flag.String("baseline", "", "absolute path of an earlier build, whose list and mv must be no faster")
	copies := flag.Int("floor", -1, "be a floor's child process, which writes this many copies")
	flag.Parse()
	if *baseline != "" {
		manyResources.cases = withBaseline(manyResources.cases, *baseline)
	}
	var err error
	if *copies >= 0 {
		err = floor(*copies)
	} else {
		err = run(*sizes, *runs, *objects, *only, *baseline)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(sizes string, runs, objects int, only, baseline string) error {
	filter, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	var whole, halves []int
	for size := range strings.SplitSeq(sizes, ",") {
		instances, err := strconv.Atoi(size)
		if err != nil || instances < 1000 {
			return fmt.Errorf("the size %q is not a number of 1000 or more", size)
		}
		whole = append(whole, instances)
		halves = append(halves, instances/2)
	}
	if err := manyResources.report(whole, filter, runs); err != nil {
		return err
	}
	if err := oneResource.report(halves, filter, runs); err != nil {
		return err
	}
	if filter.MatchString("tui") {
		if err := manyResources.withState(whole[len(whole)-1], func(w *workbench) error { return w.reportTUI(runs) }); err != nil {
			return err
		}
	}
	if filter.MatchString("adopt") {
		if err := benchAdoption(objects); err != nil {
			return err
		}
	}
	if filter.MatchString("verified") {
		if err := benchVerified(200, runs); err != nil {
			return err
		}
	}
	if filter.MatchString("affected") {
		if err := benchAffected(2000); err != nil {
			return err
		}
	}
	if filter.MatchString("rename") {
		if err := benchRename(); err != nil {
			return err
		}
	}
	if filter.MatchString("sample") {
		if err := benchSample(baseline); err != nil {
			return err
		}
	}
	if filter.MatchString("sets") {
		if err := benchSets(runs); err != nil {
			return err
		}
	}
	for _, objects := range []int{200, 2000} {
		if filter.MatchString(fmt.Sprint("jobs-", objects)) {
			if err := benchJobs(objects); err != nil {
				return err
			}
		}
	}
	// These come last. They are built in memory, and a child's peak memory starts from its parent's.
	if err := besideLongStrings.report([]int{4}, filter, runs); err != nil {
		return err
	}
	return reportShapes(filter, runs)
}
