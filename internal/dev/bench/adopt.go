//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

// Limits on adopting many objects.
const (
	adoptPlans     = 2   // times one plain plan of them
	adoptMegabytes = 500 // for our own process
)

const adoptProvider = `provider "aws" {
  region = "us-east-1"
}
`

// createObjects makes tagged log groups, which moto reads cheaply.
const createObjects = `import boto3, sys
logs = boto3.client("logs")
for i in range(int(sys.argv[1])):
    name = f"/app/service-{i:05}"
    logs.create_log_group(logGroupName=name, tags={"team": f"t{i % 7}"})
`

// benchAdoption discovers and adopts objects that have no blocks, and then plans them plainly. The caches are warm.
func benchAdoption(objects int) (err error) {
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

	project := filepath.Join(w.dir, "project")
	create := w.command(w.dir, "python", "-c", createObjects, strconv.Itoa(objects))
	create.Stderr = os.Stderr
	err = create.Run()
	if err == nil {
		err = errors.Join(os.Mkdir(project, 0o700), os.WriteFile(filepath.Join(project, "main.tf"), []byte(adoptProvider), 0o600))
	}
	if err != nil {
		return fmt.Errorf("creating the objects: %w", err)
	}
	terraform := filepath.Join(w.root, ".tools", "bin", "terraform")
	var results [4]measurement
	for i, command := range [][]string{
		{"terraform", "init"},
		{"tfsurgeon", "discover", "--type", "aws_iam_user", "--terraform", terraform},
		{"tfsurgeon", "adopt", "--discover", "--type", "aws_cloudwatch_log_group", "--yes", "--terraform", terraform},
		{"terraform", "plan", "-detailed-exitcode"},
	} {
		if results[i], err = measureAlone(w.command(project, command[0], command[1:]...)); err != nil {
			return err
		}
	}
	adopt := results[2]
	plan := results[3]
	fmt.Printf("\n### Adopting %d objects\n\n| Command | CPU s, with children | Wall s | Peak MB, without |\n|---|--:|--:|--:|\n", objects)
	fmt.Printf("| adopt --discover | %.1f | %.1f | %.0f |\n| terraform plan | %.1f | %.1f | %.0f |\n", adopt.cpu, adopt.wall, adopt.megabytes, plan.cpu, plan.wall, plan.megabytes)
	fmt.Print(targetsHeading)
	printTarget("adopt ÷ terraform plan: wall", "%.2f", adopt.wall/plan.wall, adoptPlans)
	printTarget("adopt ÷ terraform plan: CPU", "%.2f", adopt.cpu/plan.cpu, adoptPlans)
	printTarget("adopt: peak MB", "%.0f", adopt.megabytes, adoptMegabytes)
	return nil
}

// measureAlone runs cmd. The kernel's account of its peak memory would include its children, so that is sampled.
func measureAlone(cmd *exec.Cmd) (m measurement, err error) {
	var output bytes.Buffer
	cmd.Stdout = &output
	cmd.Stderr = &output
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return m, err
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	for {
		m.megabytes = max(m.megabytes, residentMegabytes(cmd.Process.Pid))
		select {
		case <-time.After(50 * time.Millisecond):
			continue
		case err = <-done:
		}
		if err == nil && m.megabytes == 0 {
			err = errors.New("its memory could not be read")
		}
		if err != nil {
			return m, fmt.Errorf("%s: %w\n%s", cmd, err, &output)
		}
		m.wall = time.Since(start).Seconds()
		m.cpu = (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
		return m, nil
	}
}

// residentMegabytes is a process's peak so far on Linux, and its present size elsewhere. It is 0 once the process has ended.
func residentMegabytes(pid int) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, size, _ := bytes.Cut(status, []byte("VmHWM:"))
	if err != nil {
		size, _ = exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(pid)).Output()
	}
	var kilobytes float64
	_, _ = fmt.Sscan(string(size), &kilobytes)
	return kilobytes * 1024 / 1e6
}
