//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/emulator"
)

// cloudDelay stands for the latency of a real cloud.
const cloudDelay = 50 * time.Millisecond

// job is one command that plans, in an applied root module.
type job struct {
	name string
	// block is the content of job.tf.
	block   string
	command []string
	// exitCode is 2 for a command that reports a finding.
	exitCode int
	// age, unless nil, turns the applied state into the one that the job starts from.
	age   func(state []byte) []byte
	drive func(*session)
}

var (
	renamedBlock = strings.Replace(movedBlock, "before", "after", 1)
	bothBlocks   = movedBlock + adoptedBlock
)

// jobFiles lie beside the root module.
var jobFiles = map[string]string{
	"inventory.csv": "type,id\naws_iam_user,adopted\n",
	"script.hcl":    "migration \"state\" \"rename\" {\n  actions = [\"mv aws_iam_user.before aws_iam_user.after\"]\n}\n",
}

var jobs = []job{
	{name: "mv", block: renamedBlock, command: []string{"mv", "aws_iam_user.before", "aws_iam_user.after", "--yes"}},
	{name: "mv --infer", block: renamedBlock, command: []string{"mv", "--infer", "--yes"}},
	{name: "run", block: renamedBlock, command: []string{"run", "../script.hcl", "--yes"}},
	{name: "the TUI's review of a move", block: renamedBlock, command: []string{"tui"}, drive: (*session).moveAndCommit},
	{name: "explain", block: renamedBlock, command: []string{"explain"}, exitCode: 2},
	{name: "adopt", block: bothBlocks, command: []string{"adopt", "aws_iam_user.adopted", "adopted", "--yes"}},
	{name: "adopt --emit", block: bothBlocks, command: []string{"adopt", "aws_iam_user.adopted", "adopted", "--emit", "--yes"}},
	{name: "adopt --from", block: movedBlock, command: []string{"adopt", "--from", "../inventory.csv", "--yes"}},
	{name: "adopt --discover", block: movedBlock, command: []string{"adopt", "--discover", "--type", "aws_iam_user", "--yes"}},
	{name: "adopt --planned", block: bothBlocks, command: []string{"adopt", "--planned", "--yes"}},
	{name: "rescue", block: bothBlocks, command: []string{"rescue", "--yes"}},
	{name: "upgrade", block: movedBlock, command: []string{"upgrade", "--yes"}, age: withLegacyProviders},
}

// withLegacyProviders spells the providers as Terraform 0.12 did.
func withLegacyProviders(state []byte) []byte {
	return bytes.ReplaceAll(state, []byte(`provider[\"registry.terraform.io/hashicorp/aws\"]`), []byte("provider.aws"))
}

func (s *session) moveAndCommit() {
	s.press(stroke{"", " objects "}, stroke{"/aws_iam_user.before" + emulator.Enter, "─ aws_iam_user.before"},
		stroke{"m" + emulator.CtrlU + "aws_iam_user.after" + emulator.Enter, "Staged"},
		stroke{"c", "v verify"}, stroke{"c", "Write this?"}, stroke{"y", "Written as transaction"})
}

// benchJobs times each job beside one plain plan, with and without a cloud's latency.
func benchJobs(objects int) error {
	return withApplied("terraform", objects, func(b *verifiedBench) error {
		for name, content := range jobFiles {
			if err := b.write(filepath.Join("..", name), content); err != nil {
				return err
			}
		}
		if _, err := b.runJob(jobs[0]); err != nil { // It fills the caches.
			return err
		}
		for _, delay := range []time.Duration{0, cloudDelay} {
			b.delay.Store(int64(delay))
			if err := b.reportJobs(objects, delay); err != nil {
				return err
			}
		}
		return nil
	})
}

func (b *verifiedBench) reportJobs(objects int, delay time.Duration) error {
	fmt.Printf("\n### Jobs among %d objects, with %s on each request\n\n", objects, delay)
	fmt.Println("| Command | CPU s | Wall s | Requests | CPU ÷ plan | Wall ÷ plan |\n|---|--:|--:|--:|--:|--:|")
	var plan measurement
	for _, j := range slices.Concat([]job{{name: "terraform plan", block: movedBlock}}, jobs) {
		before := b.requests.Load()
		m, err := b.runJob(j)
		if err != nil {
			return fmt.Errorf("%s: %w", j.name, err)
		}
		if j.command == nil {
			plan = m
		}
		fmt.Printf("| %s | %.1f | %.1f | %d | %.2f | %.2f |\n", j.name, m.cpu, m.wall, b.requests.Load()-before, m.cpu/plan.cpu, m.wall/plan.wall)
	}
	return nil
}

// runJob runs a job, or a plain plan if it has no command, and removes the files that it generates.
func (b *verifiedBench) runJob(j job) (m measurement, err error) {
	state := b.applied
	if j.age != nil {
		state = j.age(state)
	}
	if err := errors.Join(b.write("job.tf", j.block), b.write("terraform.tfstate", string(state))); err != nil {
		return m, err
	}
	cmd := b.command(b.project, b.tool, "plan")
	if j.command != nil {
		cmd = b.command(b.project, "tfsurgeon", append(j.command, "--terraform", b.toolPath())...)
	}
	m, err = benchCase{exitCode: j.exitCode, drive: j.drive}.time(cmd)
	for _, generated := range []string{"adopted.tf", "imports.tf"} {
		err = errors.Join(err, os.RemoveAll(filepath.Join(b.project, generated)))
	}
	return m, err
}
