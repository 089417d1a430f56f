package wire

// ForeignError is the first four bytes of a stream that is in some other protocol. It matches ErrMalformed.
type ForeignError uint32

func (ForeignError) Error() string {
	return ErrMalformed.Error() + ": the bytes are not Thrift's unframed binary protocol"
}

func (ForeignError) Unwrap() error { return ErrMalformed }

// Protocol names what a metastore's client is set to use if it starts like this, or else returns "".
func (start ForeignError) Protocol() string {
	switch {
	case start>>16 == 0x1603: // a handshake, and the major version
		return "TLS"
	case start>>8 == 0x010000: // START, and the length of a mechanism's name
		return "SASL"
	case start>>24 == 0x82:
		return "the compact protocol"
	case start == 'P'<<24|'O'<<16|'S'<<8|'T':
		return "Thrift over HTTP"
	case start > 0 && start < 1<<16: // the length of a first call, or of its name
		return "frames, or messages without a version"
	default:
		return ""
	}
}
