"""The service that one would write without comfortd: FastAPI around pythermalcomfort."""

from fastapi import FastAPI
from pythermalcomfort.models import pmv_ppd_ashrae, pmv_ppd_iso

app = FastAPI()


def _route(model):
    # async, because that is the quicker of FastAPI's two ways.
    async def pmv(tdb: float, tr: float, vr: float, rh: float, met: float, clo: float):
        result = model(tdb=tdb, tr=tr, vr=vr, rh=rh, met=met, clo=clo)
        return {"pmv": float(result.pmv), "ppd": float(result.ppd)}

    return pmv


app.get("/pmv")(_route(pmv_ppd_iso))
app.get("/pmv/ashrae")(_route(pmv_ppd_ashrae))
