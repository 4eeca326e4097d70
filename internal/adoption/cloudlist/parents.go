package cloudlist

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// required names the arguments that a kind cannot be listed without.
func (w *walk) required(k kind) (names []string) {
	if schema := w.schemas[k]; schema != nil && schema.Block != nil {
		for name, attribute := range schema.Block.Attributes {
			if attribute.Required {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// splitArgument reads "log_group_name" as the name of a log_group.
func splitArgument(argument string) (stem, attribute string) {
	for _, attribute := range []string{"id", "arn", "name", "url"} {
		if stem, ok := strings.CutSuffix(strings.TrimSuffix(argument, "s"), "_"+attribute); ok {
			return stem, attribute
		}
	}
	return argument, ""
}

// parents maps required arguments to the types that they name. A parent's type
// is the child's own prefix and then the argument's stem, initials or last word:
// aws_lb_listener's load_balancer_arn is that of an aws_lb.
func (w *walk) parents(k kind) map[string]string {
	parents := map[string]string{}
	for _, route := range w.routes[k] {
		for _, name := range []string{route.Parent, route.Place} {
			if name != "" && name != k.name {
				parents[name] = name
			}
		}
	}
	prefix := strings.Split(k.name, "_")
	for _, argument := range w.required(k) {
		stem, _ := splitArgument(argument)
		words := strings.Split(stem, "_")
		initials := ""
		for _, word := range words {
			initials += word[:min(1, len(word))]
		}
		for _, suffix := range []string{stem, initials, words[len(words)-1]} {
			for n := len(prefix) - 1; n > 0 && parents[argument] == ""; n-- {
				name := strings.Join(prefix[:n], "_") + "_" + suffix
				parent := kind{k.provider, name}
				if name != k.name && (w.searches(parent) || w.partly[parent] || len(w.Managed.objectsOf(name)) > 0) {
					parents[argument] = name
				}
			}
		}
	}
	return parents
}

// newLists returns k's lists that have not been asked for: one, or one for each known parent.
func (w *walk) newLists(k kind) (lists []list) {
	if w.schemas[k] == nil {
		return w.newRoutes(k)
	}
	add := func(arguments map[string]string) {
		if key := fmt.Sprintf("%q %q", k, arguments); !w.asked[key] {
			w.asked[key] = true
			lists = append(lists, list{kind: k, arguments: arguments})
		}
	}
	required := w.required(k)
	parents := w.parents(k)
	if len(required) == 0 {
		add(nil)
	}
	for _, argument := range slices.Sorted(maps.Keys(parents)) {
		for _, parent := range w.valuesOf(kind{k.provider, parents[argument]}) {
			arguments := map[string]string{}
			for _, name := range required {
				arguments[name] = parent.text(name)
			}
			if _, attribute := splitArgument(argument); attribute != "" {
				arguments[argument] = cmp.Or(arguments[argument], parent.text(attribute))
			} else {
				arguments[argument] = cmp.Or(arguments[argument], parent.text("name"), parent.text("id"))
			}
			if !slices.Contains(slices.Collect(maps.Values(arguments)), "") {
				add(arguments)
			}
		}
	}
	return lists
}

// valuesOf returns the objects of a kind: those listed or, failing that, those managed.
func (w *walk) valuesOf(k kind) (all []fields) {
	for _, o := range w.objects[k] {
		values := fields{}
		maps.Copy(values, o.Identity)
		maps.Copy(values, fieldsOf(o.Values))
		all = append(all, values)
	}
	if w.searches(k) && !w.partly[k] && w.failures[k] == "" {
		return all
	}
	_, alias, _ := strings.Cut(k.provider, ".")
	for _, o := range w.Managed.objectsOf(k.name) {
		stored := o.Provider()
		if strings.TrimPrefix(stored[strings.LastIndex(stored, "]")+1:], ".") == alias {
			all = append(all, fieldsOf(o.Attributes()))
		}
	}
	return all
}

// noteParentGap records why some of k's parents may not have been seen, if that is so.
func (w *walk) noteParentGap(k kind) {
	required := w.required(k)
	parents := w.parents(k)
	if len(required) > 0 && len(parents) == 0 {
		w.skip(k, "it needs an argument that no listed or managed object gives: "+strings.Join(required, ", "))
	}
	for _, name := range slices.Sorted(maps.Values(parents)) {
		parent := kind{k.provider, name}
		reason := "its parent type could not be listed in full: " + name
		switch {
		case w.failures[parent] != "" && !w.skipped[parent] && !w.partly[k]:
			w.fail(k, reason)
		case w.partly[k]:
		case w.partly[parent]:
			w.partly[k] = true
		case !w.searches(parent), w.skipped[parent]:
			w.skip(k, reason)
		}
	}
}
