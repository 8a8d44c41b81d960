package garminsim

import "net/http"

func (v visit) profile() reply {
	return ok(object{"id": v.id + 1000000, "profileId": v.id, "displayName": v.name, "fullName": "Made-up Athlete"})
}

func (v visit) settings() reply {
	return ok(object{"id": v.id, "userData": object{
		"measurementSystem": "metric", "lactateThresholdSpeed": orNull(v.ThresholdSpeed / 10), "lactateThresholdHeartRate": orNull(v.ThresholdHR),
	}})
}

func (v visit) zones() reply {
	return ok(rows(v.Zones, func(z Zones) object {
		method := "HR_MAX"
		if z.RestingHR > 0 {
			method = "HR_RESERVE"
		}
		return object{
			"sport": z.Sport, "trainingMethod": method, "maxHeartRateUsed": orNull(z.MaxHR),
			"restingHeartRateUsed": orNull(z.RestingHR), "lactateThresholdHeartRateUsed": orNull(z.ThresholdHR),
			"zone1Floor": z.Floors[0], "zone2Floor": z.Floors[1], "zone3Floor": z.Floors[2], "zone4Floor": z.Floors[3], "zone5Floor": z.Floors[4],
		}
	}))
}

func (v visit) ftp() reply {
	if v.FTP == 0 {
		return reply{status: http.StatusNoContent}
	}
	body := object{"functionalThresholdPower": v.FTP, "sport": "CYCLING", "calendarDate": nil, "isStale": false}
	if v.FTPDay != 0 {
		body["calendarDate"] = clock(v.FTPDay.Time())
	}
	return ok(body)
}

func (v visit) records() reply {
	return ok(rows(v.Records, func(r Record) object {
		return object{"id": 2000000000 + r.Type, "typeId": r.Type, "value": r.Value, "prStartTimeGmt": r.At.UnixMilli(), "prStartTimeLocal": localMillis(r.At, v.Zone)}
	}))
}

func (v visit) devices() reply {
	return ok(rows(v.Devices, func(d Device) object {
		return object{"deviceId": d.ID, "unitId": d.ID, "productDisplayName": d.Name, "serialNumber": d.Serial, "currentFirmwareVersion": d.Firmware}
	}))
}
