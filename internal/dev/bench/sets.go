//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const (
	statesInSet    = 1000
	objectsInState = 200
	// soughtID is that of one object, in one state of each thousand.
	soughtID = "needle"
)

var (
	terraformLoop = `for f in set/*/*.tfstate; do "$0" state list -state="$f" -id=` + soughtID + `; done`
	jqLoop        = `for f in set/*/*.tfstate; do "$0" -r '.resources[] | select(any(.instances[]; .attributes.id == "` + soughtID + `")) | .name' "$f"; done`
	uploadSet     = `import boto3, glob
s3 = boto3.client("s3")
s3.create_bucket(Bucket="states")
for name in glob.glob("set/*/*.tfstate"): s3.put_object(Bucket="states", Key=name, Body=open(name, "rb").read())`
)

// benchSets searches a set of states for one ID, on disk and in S3, and then ten times as many on disk.
func benchSets(runs int) (err error) {
	w, err := newEmptyWorkbench()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(w.dir)) }()
	w.instances = objectsInState
	if err := generateModules(w, w.original()); err != nil {
		return err
	}
	if err := w.writeSet(0, statesInSet); err != nil {
		return err
	}
	fmt.Printf("\n### Searching states of %d objects\n\n| Command | CPU s | Wall s | Peak MB |\n|---|--:|--:|--:|\n", objectsInState)
	table := setTable{workbench: w, runs: runs}
	search := []string{"tfsurgeon", "list", "--id", soughtID, "--states"}
	ours := table.row("1,000 files", append(search, "set/**")...)
	table.row("1,000 files, by `--where`", "tfsurgeon", "list", "--where", "id="+soughtID, "--states", "set/**")
	table.row("1,000 files, every object as JSON lines", "tfsurgeon", "list", "--jsonl", "--states", "set/**")
	terraform := table.row("A loop of `terraform state list -id`", "/bin/sh", "-c", terraformLoop, filepath.Join(w.root, ".tools", "bin", "terraform"))
	jq := table.row("A loop of jq", "/bin/sh", "-c", jqLoop, filepath.Join(w.root, ".tools", "bin", "jq"))

	stop, err := w.startMoto()
	if err != nil {
		return err
	}
	defer stop()
	if err := w.run(w.dir, []string{"python", "-c", uploadSet}); err != nil {
		return err
	}
	w.requests.Store(0)
	w.delay.Store(int64(cloudDelay))
	table.runs = 1
	remote := table.row("1,000 objects in S3, with 50 ms on each request", append(search, "s3://states/**?use_path_style=true")...)

	if err := w.writeSet(statesInSet, 10*statesInSet); err != nil {
		return err
	}
	table.runs = runs
	tenfold := table.row("10,000 files", append(search, "set/**")...)
	if table.err != nil {
		return table.err
	}
	fmt.Print(targetsHeading)
	printTarget("files ÷ Terraform: wall", "%.4f", ours.wall/terraform.wall, 0.01)
	printTarget("files ÷ jq: wall", "%.3f", ours.wall/jq.wall, 0.25)
	printTarget("S3: wall s", "%.1f", remote.wall, 10)
	printTarget("S3: requests, with one for the listing", "%.0f", float64(w.requests.Load()), statesInSet+1)
	printTarget("10,000 ÷ 1,000 files: wall", "%.1f", tenfold.wall/ours.wall, 12)
	printTarget("10,000 files: peak MB", "%.0f", tenfold.megabytes, 500)
	return nil
}

// writeSet copies the original, each time with a lineage and instance IDs of its own.
func (w *workbench) writeSet(from, to int) error {
	original, err := os.ReadFile(w.original())
	if err != nil {
		return err
	}
	for n := from; n < to; n++ {
		state := bytes.ReplaceAll(original, []byte(`"i-`), fmt.Appendf(nil, `"i-%05d`, n))
		state = bytes.Replace(state, []byte(`"lineage": "`), fmt.Appendf(nil, `"lineage": "%05d`, n), 1)
		if n%statesInSet == statesInSet/2 {
			before, after, _ := bytes.Cut(state, []byte(`"id": "`))
			state = fmt.Appendf(nil, `%s"id": "%s%s`, before, soughtID, after[bytes.IndexByte(after, '"'):])
		}
		dir := filepath.Join(w.dir, "set", fmt.Sprint("team", n/10))
		if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, fmt.Sprint(n, ".tfstate")), state, 0o600)); err != nil {
			return err
		}
	}
	return nil
}

// setTable keeps its first error, and measures nothing after that.
type setTable struct {
	*workbench
	runs int
	err  error
}

func (t *setTable) row(name string, command ...string) (m measurement) {
	if t.err != nil {
		return m
	}
	m, t.err = medianOf(t.runs, func() (measurement, error) { return benchCase{}.time(t.command(t.dir, command[0], command[1:]...)) })
	if found, err := os.Stat(filepath.Join(t.dir, "stdout")); t.err == nil && (err != nil || found.Size() == 0) {
		t.err = fmt.Errorf("%s found nothing", strings.Join(command, " "))
	}
	fmt.Printf("| %s | %.2f | %.2f | %.0f |\n", name, m.cpu, m.wall, m.megabytes)
	return m
}
