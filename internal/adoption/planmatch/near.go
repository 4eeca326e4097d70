package planmatch

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
)

// A block often differs a little from its object, as by a tag that its module adds. Where no object fits exactly and no
// name is unique, this file finds the objects that fit but for such differences. Adoption then needs consent for each.

// nearObjects are those that an update in place might make fit.
func (t *table) nearObjects(c *class) (near []*Object) {
	create := c.creates[0]
	if !create.MayDiffer || len(create.Pending) > 0 {
		return nil
	}
	// What names an object or its parent must agree, so the rarest such value bounds the search.
	candidates := t.objects
	for name, value := range c.values {
		if !isName(name) && create.Parents[name] == "" {
			continue
		}
		eachFact(name, value, func(f fact) {
			if have := t.byFact[f]; len(have) < len(candidates) {
				candidates = have
			}
		})
	}
	for _, name := range nameTags(c.values) {
		if have := t.byFact[name]; len(have) > 0 && len(have) < len(candidates) {
			candidates = have
		}
	}
	for _, o := range candidates {
		t.compared++
		if o.Excluded == "" && c.isNear(o) {
			near = append(near, o)
		}
	}
	return near
}

// nameTags are the tags by which people name an object.
func nameTags(values Values) (facts []fact) {
	for _, name := range sortedKeys(values) {
		for key, value := range asMap(values[name]) {
			if text := spell(value); isTags(name) && strings.EqualFold(key, "name") && text != "" {
				facts = append(facts, fact{name + "." + key, text})
			}
		}
	}
	return facts
}

func (c *class) isNear(o *Object) bool {
	create := c.creates[0]
	for _, name := range c.differing(o, len(c.values)) {
		switch {
		case isName(name) || create.Parents[name] != "":
			return false
		case !isTags(name) && !isMergedTags(name) && !slices.Contains(create.MayUpdate, name) && !c.sharesName(o):
			return false
		}
	}
	evidence := c.nearEvidence(create, o)
	named := nameTags(o.Values)
	if c.sharesName(o) {
		return len(evidence) > 0 && (len(named) == 0 || len(nameTags(c.values)) == 0 || slices.Equal(named, nameTags(c.values)))
	}
	sharesTag := slices.ContainsFunc(evidence, func(e Evidence) bool { return e.Basis == ByTag })
	return len(evidence) > 0 && len(named) == 0 && c.contradicted(o) == nil && (sharesTag || !c.hasOwnTags(o))
}

// hasOwnTags reports tags that the block lacks, which someone gave the object for a purpose of their own.
func (c *class) hasOwnTags(o *Object) bool {
	return slices.ContainsFunc(sortedKeys(o.Values), func(name string) bool {
		isOwn := func(key string) bool { return asMap(c.values[name])[key] == nil }
		return isTags(name) && slices.ContainsFunc(sortedKeys(asMap(o.Values[name])), isOwn)
	})
}

// lacksTags reports tags of the block that the object does not have.
func (c *class) lacksTags(o *Object) bool {
	return slices.ContainsFunc(sortedKeys(c.values), func(name string) bool {
		tags := asMap(c.values[name])
		isLacking := func(key string) bool { return asMap(o.Values[name])[key] == nil }
		return isTags(name) && slices.ContainsFunc(sortedKeys(tags), isLacking)
	})
}

// isDoubtful reports a near match that only a person can confirm.
func (c *class) isDoubtful(o *Object) bool {
	if !c.near {
		return false
	}
	if c.contradicted(o) != nil {
		return true
	}
	// Where each has a tag that the other lacks, the two may name different environments, as env and Environment do.
	return c.hasOwnTags(o) && (!c.sharesName(o) || c.lacksTags(o))
}

// sharesName reports whether the object has the block's name, or its Name tag.
func (c *class) sharesName(o *Object) bool {
	if named := nameTags(c.values); len(named) > 0 && slices.Equal(named, nameTags(o.Values)) {
		return true
	}
	return spell(c.values["name"]) != "" && agrees(c.values["name"], o.Values["name"])
}

// contradicted lists the tags to which the object gives another value, unless the user has named them. Such a tag
// may be all that tells two environments apart.
func (c *class) contradicted(o *Object) (paths []string) {
	for _, name := range sortedKeys(c.values) {
		actual := asMap(o.Values[name])
		for _, key := range sortedKeys(asMap(c.values[name])) {
			differs := isTags(name) && actual[key] != nil && !agrees(asMap(c.values[name])[key], actual[key])
			if path := attr.Member(attr.Top(name), key).String(); differs && !slices.Contains(c.creates[0].MayUpdate, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// nearEvidence goes by what agrees. It is empty where nothing but the provider's defaults may.
func (c *class) nearEvidence(create *Create, o *Object) (all []Evidence) {
	differing := c.differing(o, len(c.values))
	var agreed, tags []string
	for _, name := range sortedKeys(c.values) {
		switch text, _ := c.values[name].(string); {
		case isTags(name):
			eachFact(name, c.values[name], func(f fact) {
				if spell(asMap(o.Values[name])[strings.TrimPrefix(f.path, name+".")]) == f.text {
					tags = append(tags, create.show(name, f.path, f.text))
				}
			})
		case slices.Contains(differing, name) || !hasFacts(c.values[name]):
		case create.Parents[name] != "":
			all = append(all, Evidence{ByParent, name + " points to " + create.Parents[name]})
		case text != "" && !slices.Contains(places, name):
			agreed = append(agreed, name)
		}
	}
	slices.Sort(tags)
	lacksNameTag := len(nameTags(c.values)) > 0 && len(nameTags(o.Values)) == 0
	switch {
	case len(tags) > 0 && !lacksNameTag:
		all = append(all, Evidence{ByTag, strings.Join(tags[:min(len(tags), shown)], ", ")})
	case len(all) == 0 && !c.sharesName(o) && !slices.ContainsFunc(agreed, c.isDistinctive):
		return nil
	}
	if len(agreed) > 0 {
		all = append(all, Evidence{ByValues, "agrees on " + strings.Join(agreed, ", ")})
	}
	return append(all, Evidence{ByValues, "differs in " + strings.Join(slices.DeleteFunc(differing, isMergedTags), ", ")})
}

// isDistinctive reports a value that is no keyword, such as an address range.
func (c *class) isDistinctive(name string) bool {
	text, _ := c.values[name].(string)
	return strings.ContainsAny(text, "/:")
}

func isMergedTags(name string) bool {
	return name == "tags_all" || name == "effective_labels" || name == "terraform_labels"
}
