//go:build unix

package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var motoAddress = regexp.MustCompile(`Running on (http://127\.0\.0\.1:\d+)`)

// startMoto starts an AWS emulator on loopback, and leads later commands to it and to the local providers.
func (w *workbench) startMoto() (stop func(), err error) {
	config := filepath.Join(w.dir, "mirror.tfrc")
	mirror := fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", filepath.Join(w.root, ".tools", "providers"))
	if err := os.WriteFile(config, []byte(mirror), 0o600); err != nil {
		return nil, err
	}
	w.env = []string{
		"TF_CLI_CONFIG_FILE=" + config, "AWS_ACCESS_KEY_ID=testing", "AWS_SECRET_ACCESS_KEY=testing",
		"AWS_DEFAULT_REGION=us-east-1", "AWS_EC2_METADATA_DISABLED=true",
	}
	server := w.command(w.dir, "moto_server", "-H", "127.0.0.1", "-p", "0")
	log, err := server.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := server.Start(); err != nil {
		return nil, err
	}
	stop = func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	}
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if match := motoAddress.FindStringSubmatch(lines.Text()); match != nil {
			w.env = append(w.env, "AWS_ENDPOINT_URL="+match[1])
			go w.countRequests(lines)
			return stop, nil
		}
	}
	stop()
	return nil, errors.New("moto_server ended before it listened")
}

// countRequests reads the rest of moto's log, which has a line for each.
func (w *workbench) countRequests(log *bufio.Scanner) {
	for log.Scan() {
		if strings.Contains(log.Text(), " HTTP/1.1") {
			w.requests.Add(1)
		}
	}
}
