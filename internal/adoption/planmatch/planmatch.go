package planmatch

import "encoding/json"

// Values are an object's attributes, as decoded JSON with json.Number.
type Values = map[string]any

// Kind keeps apart what can never be one object.
type Kind struct {
	Type string
	// Provider names the provider configuration, which may stand for another account or region.
	Provider string
	// Scope spells the region or the like that the block names itself, or is "".
	Scope string
}

// Create is an object that a plan would make.
type Create struct {
	Kind
	Address string
	// Values are those known at plan time. An unknown one is absent or nil.
	Values Values
	// Pending names the arguments whose values wait for another object.
	Pending []string
	// Parents gives, for an argument that points to a managed object, that object's address.
	Parents map[string]string
	// Sensitive names the attributes whose values must not be shown.
	Sensitive map[string]bool
	// ID is the object's ID, if something other than matching has told it. It outranks all else.
	ID string
	// Logged means that ID comes from an apply's log.
	Logged bool
	// ProbedBy names the values by which an import found ID, or is "".
	ProbedBy string
	// MayDiffer lets an object match that an update in place might make fit. MayUpdate has the paths in which the user expects one.
	MayDiffer bool
	MayUpdate []string
}

// Object is one that exists.
type Object struct {
	Kind
	// ID is what imports it. It may be empty if there is an Identity.
	ID       string
	Identity json.RawMessage
	// Key names the attributes that together, by the provider's identity schema, single it out.
	Key    []string
	Values Values
	// Excluded says why it must not be claimed, as in "workspace prod manages it".
	Excluded string
	// Hearsay means that only its ID is known, so that nothing but that ID can match it.
	Hearsay bool
}

// Basis is a kind of evidence.
type Basis string

// The kinds of evidence. ByValues alone is too weak to act on.
const (
	ByID     Basis = "id"
	ByName   Basis = "unique-name"
	ByTag    Basis = "tag"
	ByParent Basis = "parent"
	ByValues Basis = "values"
	ByPerson Basis = "person"
)

// Evidence is one reason to take a create and an object for the same thing. It holds no secret.
type Evidence struct {
	Basis  Basis  `json:"basis"`
	Detail string `json:"detail"`
}

// Cause says why a create has no object.
type Cause string

// The causes. Match gives those up to Absent.
const (
	Tie      Cause = "tie"      // several objects fit, or several creates fit one
	Weak     Cause = "weak"     // one object fits, on too little evidence
	Waiting  Cause = "waiting"  // an argument depends on an object that is still to be created
	Excluded Cause = "excluded" // all that fits belongs elsewhere
	Absent   Cause = "absent"   // nothing fits
	Unseen   Cause = "unseen"   // its type could not be searched
	Refused  Cause = "refused"  // it has a match, which could not be adopted
	Occupied Cause = "occupied" // the state has an entry at its address, whose object is gone
)

// Outcome is what matching made of one create.
type Outcome struct {
	Create *Create
	// Cause is empty for a match.
	Cause Cause
	// Objects holds the match, or those that the cause is about. Outcomes may share it.
	Objects []*Object
	// Evidence is for a match, strong or weak.
	Evidence []Evidence
	// Near means that no object fits exactly, and that those in Objects differ a little.
	Near bool
	// Rivals are some of the other creates that fit one of Objects.
	Rivals []string
	// Differing names where the nearest object, if any, disagrees with an Absent create.
	Differing []string
}
