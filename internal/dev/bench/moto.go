//go:build unix

package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"path/filepath"
	"regexp"
	"time"
)

var motoAddress = regexp.MustCompile(`Running on http://(127\.0\.0\.1:\d+)`)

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
	kill := func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	}
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if match := motoAddress.FindStringSubmatch(lines.Text()); match != nil {
			front := httptest.NewServer(w.inFrontOf(match[1]))
			w.env = append(w.env, "AWS_ENDPOINT_URL="+front.URL)
			// The provider reads bucket tags from <account>.127.0.0.1, which moto serves as a proxy.
			w.env = append(w.env, "HTTP_PROXY=http://"+match[1], "NO_PROXY=127.0.0.1,localhost")
			go func() { _, _ = io.Copy(io.Discard, log) }() // A full pipe would stop the server.
			return func() { front.Close(); kill() }, nil
		}
	}
	kill()
	return nil, errors.New("moto_server ended before it listened")
}

// inFrontOf counts the requests to a server, and delays them.
func (w *workbench) inFrontOf(host string) http.Handler {
	return &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		w.requests.Add(1)
		time.Sleep(time.Duration(w.delay.Load()))
		r.Out.URL.Scheme = "http"
		r.Out.URL.Host = host
	}}
}
