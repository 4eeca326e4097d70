package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/otherstates"
	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/salvage"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/write/repair"
	"github.com/tfsurgeon/tfsurgeon/internal/write/repair/rebuild"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// repairAnswers settles the choices that --yes does not.
type repairAnswers struct {
	restorePath     string
	salvage         bool
	choose          []string
	discards        loss.Discards
	allowOtherState bool

	restore *salvage.Backup
	// remains is the file of --restore where that is no state, and one must be rebuilt from it.
	remains []byte
	chosen  map[string]string // by CODE or CODE@ADDRESS
	unused  map[string]bool
	// asked means that a person chose what to keep of damaged bytes, after reading what each option drops.
	asked bool
}

func (a *repairAnswers) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.restorePath, "restore", "", "replace a damaged or lost state with the copy in `FILE`, or rebuild it from a saved plan or the output of 'show -json'; - is standard input")
	cmd.Flags().BoolVar(&a.salvage, "salvage", false, "keep the whole objects of a cut-off or broken state, and give up the rest")
	cmd.Flags().StringArrayVar(&a.choose, "choose", nil, "answer a choice with `CODE=OPTION`, or one of them with CODE@ADDR=OPTION; repeatable")
	addDiscardFlag(cmd, &a.discards)
	cmd.Flags().BoolVar(&a.allowOtherState, "allow-other-state", false, "with --restore, accept a file that seems to be of another workspace, backend or root module")
	cmdline.Needs(cmd.Flags(), "restore", "allow-other-state")
}

// load checks the flags, and reads the file before the lock is taken: it may be a pipe from a command that needs it.
func (a *repairAnswers) load(ctx context.Context, f *factory) error {
	a.chosen = map[string]string{}
	a.unused = map[string]bool{}
	for _, text := range a.choose {
		at := strings.LastIndexByte(text, '=')
		if at < 1 || at == len(text)-1 {
			return cmdline.Errorf("--choose takes CODE=OPTION, not %q", text)
		}
		subject := text[:at]
		option := text[at+1:]
		if code, _, _ := strings.Cut(subject, "@"); doctor.Code(code).Meaning() == "" {
			return cmdline.Errorf("--choose: %q is not the code of a finding", code)
		}
		if earlier, twice := a.chosen[subject]; twice && earlier != option {
			return cmdline.Errorf("--choose gives two answers for %s", subject)
		}
		a.chosen[subject] = option
		a.unused[subject] = true
	}
	if a.restorePath == "" {
		return nil
	}
	if a.salvage {
		return cmdline.Errorf("--restore and --salvage exclude each other; to keep the objects of both, add --choose CODE=combine to --restore")
	}
	data, err := f.readInput(ctx, a.restorePath, textenc.MaxState)
	if err != nil {
		return err
	}
	state, err := statefile.Parse(data)
	if err != nil && rebuild.CanRead(data) {
		a.remains = data
		return nil
	}
	if err != nil {
		return fmt.Errorf("%s: %w", a.restorePath, err)
	}
	a.restore = &salvage.Backup{Name: a.restorePath, State: state}
	return nil
}

// checkRestore keeps --restore from replacing a state that is readable, or another one.
func (a *repairAnswers) checkRestore(stored []byte) error {
	reading, err := salvage.Read(stored)
	switch {
	case err != nil:
		return fmt.Errorf("what is stored is not replaced unread: %w", err)
	case repair.HoldsNothing(stored):
		return nil
	case reading.Dilemma == nil && a.remains != nil:
		return errors.New("the stored state is whole, so --restore would discard it. To join the two, rebuild this one in an empty file that --state names, and give that to `tfsurgeon merge`")
	case reading.Dilemma == nil:
		return errors.New("the stored state is whole, so --restore would discard it; repair it without that flag, or replace it with `tfsurgeon push`")
	case reading.Best([]salvage.Backup{*a.restore}) == nil:
		return fmt.Errorf("%s belongs to another state: its lineage is %q, not %q", a.restorePath, a.restore.State.Lineage(), reading.Lineage)
	}
	return nil
}

// source describes the file of --restore, once that is a state.
func (a *repairAnswers) source(ctx context.Context, f *factory, target locate.Target) repair.Source {
	source := repair.Source{
		Backup:          *a.restore,
		Backend:         tfrun.BackendOfSaved(a.remains),
		Shown:           a.remains != nil && !tfrun.IsSavedPlan(a.remains),
		AllowOtherState: a.allowOtherState,
	}
	if a.restorePath != "-" {
		source.Path = f.InputPath(a.restorePath)
	}
	others, unread := otherstates.Around(ctx, f.Session, target)
	for _, err := range unread {
		f.Warnf("%s is not compared with every other state: %s", source.Name, f.Describe(ctx, err))
	}
	for _, other := range others {
		source.Others = append(source.Others, salvage.Backup{Name: other.Name, State: other.State})
	}
	return source
}

func (a *repairAnswers) overrules(code doctor.Code) bool {
	return a.restore != nil || a.chosen[string(code)] != ""
}

func (a *repairAnswers) decide(ctx context.Context, f *factory, finding doctor.Finding) (string, error) {
	names := optionNames(finding)
	for _, subject := range []string{string(finding.Code) + "@" + finding.Address, string(finding.Code)} {
		if option, given := a.chosen[subject]; given {
			delete(a.unused, subject)
			if !slices.Contains(names, option) {
				return "", fmt.Errorf("%q is not an option for %s here; the options are %s", option, subject, strings.Join(names, ", "))
			}
			return option, nil
		}
	}
	switch {
	case a.restore != nil && slices.Contains(names, salvage.Restore):
		return salvage.Restore, nil
	case a.salvage && slices.Contains(names, salvage.Salvage):
		return salvage.Salvage, nil
	case !f.canAsk():
		return "", nil
	}
	f.progress.Stop()
	repair.PrintFinding(f.errOut, f.errStyle(), finding, repair.OptionName)
	for {
		answer, err := f.ask(ctx, termtext.Line(fmt.Sprintf("Which one? [%s; Enter leaves it]", strings.Join(names, ", "))))
		if answer == "" || err != nil {
			return "", err
		}
		if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, answer) }); i >= 0 {
			a.asked = a.asked || finding.Address == ""
			return names[i], nil
		}
	}
}

// with returns a copy that has one more answer, spelled as for --choose.
func (a *repairAnswers) with(chosen string) *repairAnswers {
	split := strings.LastIndex(chosen, "=")
	more := *a
	more.unused = nil
	more.chosen = map[string]string{chosen[:split]: chosen[split+1:]}
	maps.Copy(more.chosen, a.chosen)
	return &more
}

func (a *repairAnswers) warnUnused(f *factory) {
	for _, subject := range slices.Sorted(maps.Keys(a.unused)) {
		f.Warnf("--choose %s answered nothing: no such choice came up", subject)
	}
}

// completeChoices offers the answers to the state's own findings. Those for one address wait until an @ is typed.
func (f *factory) completeChoices(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	if f.State == "-" {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	ctx := cmd.Context()
	target, err := f.Target(ctx)
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	data, err := session.ReadBytes(ctx, target)
	findings, _ := repair.Examine(ctx, f.Session, target, repair.Examination{
		Setting: repair.Setting(ctx, f.Session, target, false), Data: data, ReadErr: err, NoNotes: true, Restorable: true, AllOptions: true,
	})
	typed = strings.TrimPrefix(typed, "'")
	var offers []string
	for _, finding := range findings {
		subject := string(finding.Code)
		if strings.Contains(typed, "@") && finding.Address != "" {
			subject += "@" + finding.Address
		}
		for _, name := range optionNames(finding) {
			if offer := subject + "=" + name; strings.HasPrefix(offer, typed) {
				offers = append(offers, termtext.Line(offer))
			}
		}
	}
	slices.Sort(offers)
	return slices.Compact(offers), cobra.ShellCompDirectiveNoFileComp
}

func optionNames(finding doctor.Finding) (names []string) {
	for _, option := range finding.Options {
		names = append(names, option.Name)
	}
	return names
}
