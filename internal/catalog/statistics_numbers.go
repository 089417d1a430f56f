package catalog

import (
	"cmp"
	"math"
	"math/big"

	"github.com/shopspring/decimal"

	"metastore/thrift/hms"
)

type numberForm uint8

const (
	absent numberForm = iota
	wholeForm
	realForm
	decimalForm
)

// number is a figure that can be ordered among those of its form. An aggregate compares many, so nearly all compare as integers.
type number struct {
	// order is a whole number, a decimal without its scale, or the place of a real number among all of them.
	order int64
	large *big.Int // stands in for order, if a decimal does not fit that
	scale int16
	form  numberForm
}

func wholeNumber(value int64) number { return number{form: wholeForm, order: value} }

// realNumber makes NaN the greatest, as it is to the engines.
func realNumber(value float64) number {
	if math.IsNaN(value) {
		value = math.NaN() // which has no sign
	}
	return number{form: realForm, order: mirrorNegative(int64(math.Float64bits(value)))}
}

func (n number) real() float64 { return math.Float64frombits(uint64(mirrorNegative(n.order))) }

// mirrorNegative reverses the order of negative numbers, which the bits of floating-point ones have backwards.
func mirrorNegative(bits int64) int64 { return bits ^ bits>>63&math.MaxInt64 }

// decimalNumber reads the unscaled value as Java writes it, in big-endian two's complement.
func decimalNumber(unscaled []byte, scale int16) number {
	n := number{form: decimalForm, scale: scale}
	negative := len(unscaled) > 0 && unscaled[0] >= 0x80
	if len(unscaled) > 8 {
		if n.large = new(big.Int).SetBytes(unscaled); negative {
			n.large.Sub(n.large, new(big.Int).Lsh(big.NewInt(1), uint(8*len(unscaled))))
		}
		return n
	}
	if negative {
		n.order = -1
	}
	for _, b := range unscaled {
		n.order = n.order<<8 | int64(b)
	}
	return n
}

func exactNumber(d decimal.Decimal) number {
	return number{form: decimalForm, large: d.Coefficient(), scale: int16(-d.Exponent())}
}

// exact returns the value of a whole number or a decimal.
func (n number) exact() decimal.Decimal {
	if n.large != nil {
		return decimal.NewFromBigInt(n.large, -int32(n.scale))
	}
	return decimal.New(n.order, -int32(n.scale))
}

func (n number) decimal() hms.Decimal {
	magnitude, fill := n.exact().Coefficient(), byte(0)
	if magnitude.Sign() < 0 {
		magnitude, fill = magnitude.Not(magnitude), 0xff
	}
	unscaled := magnitude.FillBytes(make([]byte, magnitude.BitLen()/8+1))
	for i := range unscaled {
		unscaled[i] ^= fill
	}
	return hms.Decimal{Unscaled: unscaled, Scale: n.scale}
}

// size returns the bytes that the number refers to.
func (n *number) size() int {
	if n.large == nil {
		return 0
	}
	return 8 * cap(n.large.Bits())
}

// comparable returns two integers that are in the order of n and other.
func (n *number) comparable(other *number) (int64, int64) {
	if n.scale == other.scale && n.large == other.large {
		return n.order, other.order
	}
	return int64(compareDecimals(n, other)), 0
}

func compareDecimals(a, b *number) int {
	scale := max(a.scale, b.scale)
	first, firstFits := a.rescaled(scale)
	second, secondFits := b.rescaled(scale)
	if firstFits && secondFits {
		return cmp.Compare(first, second)
	}
	return a.exact().Cmp(b.exact())
}

// rescaled returns a decimal's unscaled value at a scale that is no smaller than its own.
func (n *number) rescaled(scale int16) (unscaled int64, fits bool) {
	unscaled = n.order
	for at := n.scale; at < scale && unscaled != 0; at++ {
		if unscaled > math.MaxInt64/10 || unscaled < math.MinInt64/10 {
			return 0, false
		}
		unscaled *= 10
	}
	return unscaled, n.large == nil
}
