package plugin

// The numbers of the fields that several packages read. They are the same in both protocols.

// InMsgpack is the field of a dynamic value that holds it in that encoding.
const InMsgpack = 1

// The schemas in the responses to GetSchema and GetIdentitySchemas.
const (
	ProviderSchema    = 1
	ResourceSchemas   = 2
	DataSourceSchemas = 3
	EphemeralSchemas  = 8
	ListSchemas       = 9
	ActionSchemas     = 11
	IdentitySchemas   = 1
)

// The request of ReadResource, and its response.
const (
	ReadType     = 1
	ReadState    = 2
	ReadPrivate  = 3
	ReadIdentity = 6

	NewState    = 1
	NewPrivate  = 3
	NewIdentity = 5
)
