"""The service that one would write without comfortd: FastAPI around pythermalcomfort."""

from fastapi import FastAPI
from pythermalcomfort.models import pmv_ppd_iso

app = FastAPI()


# async, because that is the quicker of FastAPI's two ways.
@app.get("/pmv")
async def pmv(tdb: float, tr: float, vr: float, rh: float, met: float, clo: float):
    result = pmv_ppd_iso(tdb=tdb, tr=tr, vr=vr, rh=rh, met=met, clo=clo)
    return {"pmv": float(result.pmv), "ppd": float(result.ppd)}
