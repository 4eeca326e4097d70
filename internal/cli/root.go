package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/edit/verb"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// A command's GroupID.
const (
	groupLook   = "look"
	groupChange = "change"
)

// globalFlags are those that every command takes, beside the ones in session.Options.
type globalFlags struct {
	json, noColor bool
	// The others are there only where a command adds them.
	markdown, jsonLines, csv bool
}

// Tree returns the commands, for reading their names, flags and help.
func Tree() *cobra.Command {
	root := newRootCommand(newFactory("", Streams{Out: io.Discard, Err: io.Discard}))
	root.InitDefaultCompletionCmd()
	return root
}

func newRootCommand(f *factory) *cobra.Command {
	var showVersion bool
	root := &cobra.Command{
		Use:   "tfsurgeon",
		Short: "Inspect and change Terraform and OpenTofu state",
		Long: `Inspect and change Terraform and OpenTofu state.

tfsurgeon works on the state of the root module in the current directory, or on
the one that --state names. It never changes infrastructure.

Exit codes: 0 done or clean; 1 error; 2 differences, findings or a failed
verification; 3 locked or changed meanwhile, so worth retrying.`,
		Example: `  tfsurgeon list 'module.network.*'
  tfsurgeon show aws_instance.web --state backup.tfstate
  tfsurgeon adopt aws_iam_role.deploy deploy
  tfsurgeon -C envs/prod verify`,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if showVersion {
				return printVersion(f)
			}
			return cmd.Help()
		},
	}
	root.SetGlobalNormalizationFunc(normaliseFlagName)
	root.Flags().BoolVar(&showVersion, "version", false, "print the version")

	flags, g := root.PersistentFlags(), &f.flags
	flags.StringVarP(&f.Dir, "chdir", "C", "", "work in the root module in `DIR`")
	flags.StringVar(&f.State, "state", "", "use the state at `LOCATION`: a file, a root module's directory, a URL, version:ID, or - for standard input")
	flags.StringVar(&f.Workspace, "workspace", "", "use the workspace `NAME` (default TF_WORKSPACE, then the directory's own)")
	flags.StringVar(&f.Terraform, "terraform", "", "plan with the Terraform or OpenTofu at `PATH`")
	flags.StringArrayVar(&f.Vars, "var", nil, "give every plan the variable `NAME=VALUE`; repeatable")
	flags.StringArrayVar(&f.VarFiles, "var-file", nil, "give every plan the variables in `FILE`; repeatable")
	flags.BoolVar(&g.json, "json", false, "print one JSON document")
	flags.BoolVar(&f.ShowSensitive, "show-sensitive", false, "print sensitive values instead of masking them")
	flags.BoolVar(&g.noColor, "no-color", false, "print no colour")
	flags.BoolP("help", "h", false, "show help")
	_ = root.MarkPersistentFlagDirname("chdir")
	_ = root.RegisterFlagCompletionFunc("workspace", f.completeWorkspaces)
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		f.Dir = withoutLinks(f.Dir)
		return checkFlags(cmd, f)
	}

	root.AddGroup(&cobra.Group{ID: groupLook, Title: "Look:"}, &cobra.Group{ID: groupChange, Title: "Change:"})
	for _, newCommand := range commands {
		root.AddCommand(newCommand(f))
	}
	for _, v := range verb.All() {
		root.AddCommand(newVerbCommand(f, v))
	}
	root.AddCommand(&cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  tfsurgeon version --json",
		Args:    arguments(0, 0),
		RunE:    func(*cobra.Command, []string) error { return printVersion(f) },
	})
	return root
}

// withoutLinks keeps the user's name for a directory, unless a ".." joined to that would lead astray.
func withoutLinks(dir string) string {
	named, _ := filepath.Abs(dir)
	if actual, err := tffile.WorkingDir(dir); dir != "" && err == nil && actual != named {
		return actual
	}
	return dir
}

func printVersion(f *factory) error {
	platform := runtime.GOOS + "/" + runtime.GOARCH
	if f.flags.json {
		return f.result(struct {
			Version  string `json:"version"`
			Platform string `json:"platform"`
		}{f.Version, platform})
	}
	_, err := fmt.Fprintf(f.out, "tfsurgeon %s (%s)\n", f.Version, platform)
	return err
}
