// Command hcpserver runs the stand-in for HCP Terraform on loopback, for trying things by hand.
//
//	hcpserver CONFIG [WORKSPACES.json]
//
// It writes a CLI configuration to CONFIG, for TF_CLI_CONFIG_FILE. WORKSPACES.json is a list of testenv.HCPWorkspace to start with.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

func main() { log.Fatal(serve(os.Args[1:])) }

func serve(args []string) error {
	if len(args) == 0 {
		return errors.New("usage: hcpserver CONFIG [WORKSPACES.json]")
	}
	server := testenv.NewHCP()
	for _, path := range args[1:] {
		if err := load(server, path); err != nil {
			return err
		}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	if err := os.WriteFile(args[0], []byte(testenv.HCPConfig(listener.Addr().String())), 0o600); err != nil {
		return err
	}
	fmt.Printf("Serving %s at %s\n", testenv.HCPURL("*"), listener.Addr())
	return http.Serve(listener, server)
}

func load(server *testenv.HCP, path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var workspaces []testenv.HCPWorkspace
	if err := json.Unmarshal(text, &workspaces); err != nil {
		return err
	}
	for _, given := range workspaces {
		server.Workspace(given.Name, func(w *testenv.HCPWorkspace) { *w = given })
	}
	return nil
}
