package fit

// crcTables[n][b] is the CRC-16/ARC of the byte b followed by n zeros. Taking
// eight bytes a step is several times faster than the library's half byte,
// which was a fifth of the time of reading a file.
var crcTables = func() (tables [8][256]uint16) {
	for b := range 256 {
		crc := uint16(b)
		for n := range tables {
			for range 8 {
				crc = crc>>1 ^ 0xA001*(crc&1)
			}
			tables[n][b] = crc
		}
	}
	return tables
}()

func checksum(data []byte) (crc uint16) {
	t := &crcTables
	for ; len(data) >= 8; data = data[8:] {
		crc = t[7][data[0]^byte(crc)] ^ t[6][data[1]^byte(crc>>8)] ^ t[5][data[2]] ^ t[4][data[3]] ^
			t[3][data[4]] ^ t[2][data[5]] ^ t[1][data[6]] ^ t[0][data[7]]
	}
	for _, b := range data {
		crc = crc>>8 ^ t[0][b^byte(crc)]
	}
	return crc
}
