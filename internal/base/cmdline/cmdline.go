// Package cmdline holds the rules for flags that a command line and a script's action share.
package cmdline

import (
	"fmt"
	"slices"

	"github.com/spf13/pflag"
)

// UsageError is a mistake in the words themselves, which is found before anything is read.
type UsageError struct{ Message string }

func (e *UsageError) Error() string { return e.Message }

// Errorf returns a UsageError.
func Errorf(format string, args ...any) error { return &UsageError{fmt.Sprintf(format, args...)} }

// A flag's annotations, which name other flags.
const (
	excludesKey = "excludes"
	needsKey    = "needs"
)

// Exclusive has Check refuse any two of the named flags together. The last one need not be declared yet.
func Exclusive(flags *pflag.FlagSet, names ...string) {
	for i, name := range names[1:] {
		for _, earlier := range names[:i+1] {
			annotate(flags.Lookup(earlier), excludesKey, name)
		}
	}
}

// Needs has Check refuse each of the dependent flags without the one that it belongs to.
func Needs(flags *pflag.FlagSet, owner string, dependents ...string) {
	for _, name := range dependents {
		annotate(flags.Lookup(name), needsKey, owner)
	}
}

func annotate(flag *pflag.Flag, key, value string) {
	if flag.Annotations == nil {
		flag.Annotations = map[string][]string{}
	}
	flag.Annotations[key] = append(flag.Annotations[key], value)
}

// Given reports whether a flag was given, other than as --name=false.
func Given(flags *pflag.FlagSet, name string) bool {
	flag := flags.Lookup(name)
	if flag == nil || !flag.Changed {
		return false
	}
	return flag.Value.Type() != "bool" || flag.Value.String() == "true"
}

// Check refuses an empty value, and flags that break a rule of Exclusive or Needs.
func Check(flags *pflag.FlagSet) (err error) {
	flags.Visit(func(flag *pflag.Flag) {
		if err == nil && Given(flags, flag.Name) {
			err = check(flags, flag)
		}
	})
	return err
}

func check(flags *pflag.FlagSet, flag *pflag.Flag) error {
	// An unset variable must not fall back on the default state, the live object or all objects.
	values := Values(flag)
	if len(values) == 0 || slices.Contains(values, "") {
		return Errorf("--%s was given an empty value", flag.Name)
	}
	for _, other := range flag.Annotations[excludesKey] {
		if Given(flags, other) {
			return Errorf("--%s and --%s exclude each other", flag.Name, other)
		}
	}
	for _, owner := range flag.Annotations[needsKey] {
		if !Given(flags, owner) {
			return Errorf("--%s needs --%s", flag.Name, owner)
		}
	}
	return nil
}

// Values returns a flag's value, or all those of a repeatable one.
func Values(flag *pflag.Flag) []string {
	if list, ok := flag.Value.(pflag.SliceValue); ok {
		return list.GetSlice()
	}
	return []string{flag.Value.String()}
}

// Words spells those of the named flags that were given.
func Words(flags *pflag.FlagSet, names []string) []string {
	var words []string
	for _, name := range names {
		if !Given(flags, name) {
			continue
		}
		flag := flags.Lookup(name)
		if flag.Value.Type() == "bool" {
			words = append(words, "--"+name)
			continue
		}
		for _, value := range Values(flag) {
			words = append(words, "--"+name+"="+value)
		}
	}
	return words
}
