package planmatch

import (
	"encoding/json"
	"slices"
	"strings"
)

// table indexes the objects of one Kind.
type table struct {
	objects []*Object
	byID    map[string][]*Object
	byFact  map[fact][]*Object
	// byKey holds objects by the attributes that single them out, and then by their values.
	byKey map[string]map[string][]*Object
	// reported holds the attributes that some object has. The API does not return the others.
	reported map[string]bool
	classes  map[string]*class
	suitors  map[*Object][]*class
	compared int // pairs of a class and an object
}

// class is creates that cannot be told apart. Comparing one stands for all,
// so a thousand equal creates cost no more than a thousand different ones.
type class struct {
	creates []*Create
	values  Values
	// basis is ByID or ByName if that found the objects, and otherwise ByValues.
	basis          Basis
	key            []string
	free, excluded []*Object
	nearest        *Object
	// near means that the objects fit but for some differences.
	near bool
}

func newTable() *table {
	return &table{
		byID: map[string][]*Object{}, byFact: map[fact][]*Object{}, byKey: map[string]map[string][]*Object{},
		reported: map[string]bool{}, classes: map[string]*class{}, suitors: map[*Object][]*class{},
	}
}

func (t *table) addObject(o *Object) {
	for _, id := range o.ids() {
		t.byID[id] = append(t.byID[id], o)
	}
	if o.Hearsay {
		return
	}
	t.objects = append(t.objects, o)
	t.addKey(o, o.Key)
	for name, value := range o.Values {
		t.reported[name] = t.reported[name] || value != nil
		// The attribute has to be the object's own: a replica's source is an ID too, but of another object.
		if value == any(o.ID) && name != "id" && !slices.Equal(o.Key, []string{name}) {
			t.addKey(o, []string{name})
		}
		eachFact(name, value, func(f fact) {
			if have := t.byFact[f]; len(have) == 0 || have[len(have)-1] != o {
				t.byFact[f] = append(have, o)
			}
		})
	}
}

func (t *table) addKey(o *Object, names []string) {
	if text := keyText(o.Values, names); text != "" {
		key := strings.Join(names, " ")
		if t.byKey[key] == nil {
			t.byKey[key] = map[string][]*Object{}
		}
		t.byKey[key][text] = append(t.byKey[key][text], o)
	}
}

// keyText joins the named values. It is "" unless all are known.
func keyText(values Values, names []string) (text string) {
	for _, name := range names {
		part := spell(values[name])
		if part == "" {
			return ""
		}
		text += part + "\x00"
	}
	return text
}

func (t *table) addCreate(create *Create) *class {
	values := Values{}
	for name, value := range create.Values {
		if (t.reported[name] || isTags(name)) && (value != nil || !slices.Contains(create.Pending, name)) {
			values[name] = value
		}
	}
	signature, _ := json.Marshal([]any{create.ID, values, create.Pending, create.MayUpdate}) // Decoded JSON always encodes.
	c := t.classes[string(signature)]
	if c == nil {
		c = &class{values: values, creates: []*Create{create}}
		t.classes[string(signature)] = c
		for _, o := range t.search(c) {
			if o.Excluded != "" {
				c.excluded = append(c.excluded, o)
			} else {
				t.suitors[o] = append(t.suitors[o], c)
				c.free = append(c.free, o)
			}
		}
		return c
	}
	c.creates = append(c.creates, create)
	return c
}

// search finds the objects that fit c, on the best basis that it has.
func (t *table) search(c *class) []*Object {
	if id := c.creates[0].ID; id != "" {
		c.basis = ByID
		return t.byID[id]
	}
	for _, key := range sortedKeys(t.byKey) {
		names := strings.Fields(key)
		if named := t.byKey[key][keyText(c.values, names)]; len(named) > 0 {
			c.basis = ByName
			c.key = names
			// A name may be unique only within a region or a parent.
			if agreeing := t.agreeing(c, named); len(agreeing) > 0 {
				return agreeing
			}
			return named
		}
	}
	c.basis = ByValues
	candidates := t.objects
	var nearest fact
	for name, value := range c.values {
		eachFact(name, value, func(f fact) {
			have := t.byFact[f]
			if len(have) < len(candidates) {
				candidates = have
			}
			if len(have) == 1 && (isTags(name) || isName(name)) && (c.nearest == nil || f.path < nearest.path) {
				c.nearest = have[0]
				nearest = f
			}
		})
	}
	fits := t.agreeing(c, candidates)
	if len(fits) == 0 {
		fits = t.nearObjects(c)
		c.near = len(fits) > 0
	}
	return fits
}

func (t *table) agreeing(c *class, candidates []*Object) (fits []*Object) {
	for _, o := range candidates {
		t.compared++
		if len(c.differing(o, 1)) == 0 {
			fits = append(fits, o)
		}
	}
	return fits
}

// differing names up to limit attributes in which o does not bear c out.
func (c *class) differing(o *Object, limit int) (names []string) {
	for name, value := range c.values {
		same := attributeAgrees(name, value, o.Values[name])
		if !same && slices.Contains(c.creates[0].Pending, name) {
			same = agrees(value, o.Values[name]) // Some of its tags are not known yet.
		}
		if !same {
			names = append(names, name)
			if len(names) == limit {
				break
			}
		}
	}
	slices.Sort(names)
	return names
}

func isName(attribute string) bool {
	return attribute == "name" || strings.HasSuffix(attribute, "_name") || strings.HasSuffix(attribute, "identifier")
}
