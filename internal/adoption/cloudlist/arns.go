package cloudlist

import (
	"errors"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/importid"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/object/typefacts"
)

// This file finds the objects of types that have no list, by the ARNs that the tagging API gives and that other objects hold.
// The type and the ID are guessed from the ARN, and count only if the provider then gives an object with that very ARN.

// sighting is an ARN that a provider configuration has shown.
type sighting struct{ provider, arn string }

// isFoundByARN reports a type that takes tags and has an ARN, of a provider that can ask for the tagged objects.
func (w *walk) isFoundByARN(k kind) bool {
	provider := w.direct[k.provider]
	if w.Inferred || provider.DataSource(known.Tagged) == nil {
		return false
	}
	attributes := provider.Resource(k.name).Block.Attributes
	return attributes["arn"] != nil && attributes["tags_all"] != nil
}

// taggedARNs asks once, and only where some needed type depends on it.
func (w *walk) taggedARNs(needed []kind) (sightings []sighting) {
	for _, ref := range attr.Keys(w.direct) {
		dependent := slices.DeleteFunc(slices.Clone(needed), func(k kind) bool { return k.provider != ref || !w.needsTags(k) })
		if len(dependent) == 0 || !w.isFirstAsking(kind{ref, known.Tagged}, "") {
			continue
		}
		read, err := w.readData(list{kind: kind{ref, known.Tagged}, route: &known.Route{DataSource: known.Tagged}})
		if err != nil {
			w.failTagged(ref, dependent, err)
		}
		for _, arn := range jsonspan.Value(read).Query(known.TaggedARNs).AsList() {
			sightings = append(sightings, sighting{ref, arn.Str()})
		}
	}
	return sightings
}

// needsTags is false for a kind that has a route to all its objects, even if that route fails.
func (w *walk) needsTags(k kind) bool {
	return w.partly[k] && !findsAll(w.routes[k]) && w.isFoundByARN(k)
}

// failTagged blames the types that depend on the tagging API, since those are what the user can ask for or leave out.
func (w *walk) failTagged(ref string, dependent []kind, err error) {
	reason := "the tagged objects could not be listed: " + err.Error()
	if len(w.Types) == 0 { // They are hundreds.
		w.otherFailures = append(w.otherFailures, Unlisted{Type: "every type that is found by its tags", Provider: ref, Reason: reason, Failed: true})
		return
	}
	for _, k := range dependent {
		w.fail(k, reason)
	}
}

var anyARN = lazy.Regexp(`"(arn:aws[\w-]*:[\w-]+:[\w-]*:\d{12}:[^"\\*]+)\\?"`)

// mentionedARNs are the whole values that are ARNs, among the objects found so far and in their JSON documents.
func (w *walk) mentionedARNs() (sightings []sighting) {
	for k, objects := range w.objects {
		for _, o := range objects[w.scanned[k]:] {
			for _, match := range anyARN().FindAllSubmatch(o.Values, -1) {
				sightings = append(sightings, sighting{k.provider, string(match[1])})
			}
		}
		w.scanned[k] = len(objects)
	}
	return sightings
}

// findByARN adds the objects behind the ARNs, of the needed kinds that nothing else finds in full.
func (w *walk) findByARN(sightings []sighting, needed []kind) {
	type job struct {
		kind
		arn string
	}
	var jobs []job
	for _, s := range sightings {
		if w.direct[s.provider] == nil || w.asked[s.provider+" "+s.arn] {
			continue
		}
		k := kind{s.provider, w.direct[s.provider].typeOfARN(s.arn)}
		// A kind may fail in a later generation, and only then need the ARN.
		hasGaps := w.partly[k] || w.failures[k] != ""
		if !hasGaps || known.Of(k.name).Data || !slices.Contains(needed, k) {
			continue
		}
		w.asked[s.provider+" "+s.arn] = true
		if !w.hasARN(k, s.arn) {
			jobs = append(jobs, job{k, s.arn})
		}
	}
	inParallel(jobs, func(j job) kind { return j.kind }, func(j job) {
		for _, id := range importid.Within(j.arn) {
			found, err := w.find(j.kind, id)
			if err == nil && fieldsOf(found.Attributes).text("arn") == j.arn {
				w.add(j.kind, id, found, false)
				return
			}
			if errors.Is(err, errSilent) {
				return
			}
		}
	})
}

func (w *walk) hasARN(k kind, arn string) bool {
	return slices.ContainsFunc(typefacts.WithTwins(k.name), func(name string) bool {
		return slices.ContainsFunc(w.objects[kind{k.provider, name}], func(o Object) bool { return jsonspan.Value(o.Values).Query("arn").Str() == arn })
	})
}

// typeOfARN is the resource type that an ARN most likely stands for, or "".
func (c *connection) typeOfARN(arn string) string {
	service, steps := importid.SplitARN(arn)
	if len(steps) == 0 {
		return ""
	}
	// A child's ARN goes on after its parent's, as in application/ID/environment/ID.
	kinds := []string{steps[0]}
	if len(steps) >= 4 {
		kinds = []string{steps[0] + "/" + steps[1], steps[0] + steps[len(steps)-2], steps[len(steps)-2], steps[0]}
	} else if len(steps) == 1 {
		kinds = []string{""}
	}
	beginnings := append(slices.Clone(known.ARNServices[service]), service)
	for _, kind := range kinds {
		if name := known.ARNTypes[service+":"+kind]; name != "" {
			return name
		}
		for _, beginning := range beginnings {
			for _, spelling := range []string{beginning + kind, beginning + strings.TrimSuffix(kind, "s"), beginning + strings.TrimPrefix(kind, beginning)} {
				if name := c.typesByLetters()[letters("aws"+spelling)]; name != "" {
					return listedAs(name)
				}
			}
		}
	}
	return ""
}

var notLetter = lazy.Regexp(`[^a-z0-9]`)

func letters(text string) string { return notLetter().ReplaceAllString(strings.ToLower(text), "") }

func typesByLetters(types []string) map[string]string {
	byLetters := map[string]string{}
	for _, name := range types {
		byLetters[letters(name)] = name
	}
	return byLetters
}
