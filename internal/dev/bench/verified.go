//go:build unix

package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// verifiedShare is the most that a verified job may take of the CPU time of Terraform's own pair of commands.
const verifiedShare = 1.0 / 3

// verifiedKinds are blocks of seven types, some of which read others. NAME is the block's own name.
var verifiedKinds = []string{
	`resource "aws_cloudwatch_log_group" "NAME" { name = "/app/NAME" }`,
	`resource "aws_cloudwatch_log_stream" "NAME" {
  name           = "NAME"
  log_group_name = aws_cloudwatch_log_group.NAME.name
}`,
	`resource "aws_iam_user" "NAME" { name = "NAME" }`,
	`resource "aws_iam_group" "NAME" { name = "NAME" }`,
	`resource "aws_sns_topic" "NAME" { name = "NAME" }`,
	`resource "aws_ecr_repository" "NAME" { name = "NAME" }`,
	`resource "aws_ssm_parameter" "NAME" {
  name  = "/app/NAME"
  type  = "String"
  value = aws_sns_topic.NAME.arn
}`,
}

// verifiedJob is one edit, made by us, or by the tool and followed by its plan.
type verifiedJob struct {
	name string
	// block takes the place of the one that the job is about.
	block        string
	ours, theirs []string
}

const (
	movedBlock   = `resource "aws_iam_user" "before" { name = "moved" }` + "\n"
	adoptedBlock = `resource "aws_iam_user" "adopted" { name = "adopted" }` + "\n"
)

var verifiedJobs = []verifiedJob{
	{
		name: "mv", block: renamedBlock,
		ours:   []string{"mv", "aws_iam_user.before", "aws_iam_user.after"},
		theirs: []string{"state", "mv", "aws_iam_user.before", "aws_iam_user.after"},
	},
	{
		name: "adopt", block: bothBlocks,
		ours:   []string{"adopt", "aws_iam_user.adopted", "adopted"},
		theirs: []string{"import", "aws_iam_user.adopted", "adopted"},
	},
}

// verifiedBench is an applied root module.
type verifiedBench struct {
	*workbench
	tool, project string
	applied       []byte
}

// benchVerified times verified jobs among objects in moto, with every object refreshed.
func benchVerified(objects, runs int) error {
	fmt.Printf("\n### Verified jobs among %d objects\n\n", objects)
	fmt.Println("| Job | Tool | CPU s, its own commands | tfsurgeon | Share | Cold cache | No proxy | Wall s, its own | Wall s, tfsurgeon | |\n|---|---|--:|--:|--:|--:|--:|--:|--:|---|")
	for _, tool := range []string{"terraform", "tofu"} {
		err := withApplied(tool, objects, func(b *verifiedBench) error {
			for _, job := range verifiedJobs {
				if err := b.report(job, runs); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func withApplied(tool string, objects int, use func(*verifiedBench) error) (err error) {
	w, err := newEmptyWorkbench()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(w.dir)) }()
	stop, err := w.startMoto()
	if err != nil {
		return err
	}
	defer stop()

	b := &verifiedBench{workbench: w, tool: tool, project: filepath.Join(w.dir, "project")}
	if err := b.apply(objects); err != nil {
		return err
	}
	return use(b)
}

func (b *verifiedBench) apply(objects int) (err error) {
	config := adoptProvider
	for i := range objects - 1 {
		name := fmt.Sprintf("r%04d", i/len(verifiedKinds))
		config += strings.ReplaceAll(verifiedKinds[i%len(verifiedKinds)], "NAME", name) + "\n"
	}
	if err := errors.Join(os.Mkdir(b.project, 0o700), b.write("main.tf", config), b.write("job.tf", movedBlock)); err != nil {
		return err
	}
	for _, command := range [][]string{
		{"python", "-c", `import boto3; boto3.client("iam").create_user(UserName="adopted")`},
		{b.tool, "init"},
		{b.tool, "apply", "-auto-approve"},
	} {
		if err := b.run(b.project, command); err != nil {
			return err
		}
	}
	b.applied, err = os.ReadFile(filepath.Join(b.project, "terraform.tfstate"))
	return err
}

func (b *verifiedBench) write(name, content string) error {
	return os.WriteFile(filepath.Join(b.project, name), []byte(content), 0o600)
}

func (b *verifiedBench) ours(job verifiedJob) []string {
	return slices.Concat([]string{"tfsurgeon"}, job.ours, []string{"--yes", "--terraform", b.toolPath()})
}

func (b *verifiedBench) toolPath() string { return filepath.Join(b.root, ".tools", "bin", b.tool) }

func (b *verifiedBench) theirs(job verifiedJob) [][]string {
	return [][]string{append([]string{b.tool}, job.theirs...), {b.tool, "plan", "-detailed-exitcode"}}
}

func (b *verifiedBench) report(job verifiedJob, runs int) error {
	ours := b.ours(job)
	if err := errors.Join(b.write("job.tf", job.block), os.RemoveAll(filepath.Join(b.project, "home"))); err != nil {
		return err
	}
	cold, coldErr := b.time(1, "auto", ours)
	warm, warmErr := b.time(runs, "auto", ours)
	direct, directErr := b.time(1, "off", ours)
	theirs, theirErr := b.time(1, "", b.theirs(job)...)
	if err := cmp.Or(coldErr, warmErr, directErr, theirErr); err != nil {
		return err
	}
	share := warm.cpu / theirs.cpu
	verdict := "met"
	if share > verifiedShare || cold.cpu > direct.cpu {
		verdict = "MISSED"
	}
	fmt.Printf("| %s | %s | %.1f | %.1f | %.2f | %.1f | %.1f | %.1f | %.1f | %s |\n",
		job.name, b.tool, theirs.cpu, warm.cpu, share, cold.cpu, direct.cpu, theirs.wall, warm.wall, verdict)
	return nil
}

// time runs the commands on the applied state, and gives the run with the median CPU time.
func (b *verifiedBench) time(runs int, proxy string, commands ...[]string) (measurement, error) {
	all := make([]measurement, runs)
	for i := range all {
		if err := b.write("terraform.tfstate", string(b.applied)); err != nil {
			return measurement{}, err
		}
		for _, command := range commands {
			cmd := b.command(b.project, command[0], command[1:]...)
			cmd.Env = append(cmd.Env, "TFSURGEON_PROXY="+proxy)
			m, err := measureAlone(cmd)
			if err != nil {
				return m, err
			}
			all[i].cpu += m.cpu
			all[i].wall += m.wall
		}
	}
	slices.SortFunc(all, func(a, b measurement) int { return cmp.Compare(a.cpu, b.cpu) })
	return all[runs/2], nil
}

// affectedShare is the most that a move with --refresh=affected may make of a plan's requests.
const affectedShare = 0.02

// benchAffected counts the requests of a move among many objects.
func benchAffected(objects int) error {
	return withApplied("terraform", objects, func(b *verifiedBench) error {
		job := verifiedJobs[0]
		if err := b.write("job.tf", job.block); err != nil {
			return err
		}
		fmt.Printf("\n### A move among %d objects\n\n| Command | CPU s | Wall s | Requests |\n|---|--:|--:|--:|\n", objects)
		var requests []int64
		for _, way := range []struct {
			name     string
			commands [][]string
		}{
			{"state mv, and plan", b.theirs(job)},
			{"mv, first run", [][]string{b.ours(job)}},
			{"mv", [][]string{b.ours(job)}},
			{"mv --refresh=affected", [][]string{append(b.ours(job), "--refresh=affected")}},
		} {
			before := b.requests.Load()
			m, err := b.time(1, "auto", way.commands...)
			if err != nil {
				return err
			}
			requests = append(requests, b.requests.Load()-before)
			fmt.Printf("| %s | %.1f | %.1f | %d |\n", way.name, m.cpu, m.wall, requests[len(requests)-1])
		}
		fmt.Print(targetsHeading)
		printTarget("mv --refresh=affected ÷ plan: requests", "%.4f", float64(requests[len(requests)-1])/float64(requests[0]), affectedShare)
		return nil
	})
}
