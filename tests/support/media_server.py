"""A scripted server that also paints and speaks as KoboldCpp does. Its pictures and sounds are stand-ins."""

import base64
import io
import threading
import wave

from PIL import Image, ImageOps, PngImagePlugin

from tests.scripted_server import ScriptedServer, Status


def png(prompt, size=(96, 64)):
    """In base64, with the prompt in its metadata."""
    notes = PngImagePlugin.PngInfo()
    notes.add_text("parameters", prompt)
    notes.add_text("comment", prompt)
    shapes = Image.effect_mandelbrot(size, (-1.9, -0.8, 0.5, 0.8), 30)
    ImageOps.colorize(shapes, "#123a44", "#f2d38a").save(out := io.BytesIO(), "PNG", pnginfo=notes)
    return base64.b64encode(out.getvalue()).decode()


def wav():
    with wave.open(out := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, 24_000, 0, "NONE", ""))
        file.writeframes(bytes(2400))
    return out.getvalue()


class MediaServer(ScriptedServer):
    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        self.has_media, self.fails, self.size = True, False, (96, 64)
        self.pictures, self.clips = [], []
        """Bodies of requests."""
        self.may_finish = threading.Event()
        self.may_finish.set()

    def _look_up(self, path, body):
        if path == "/v1/images/generations":
            if self.kind == "openai" and body.keys() - {"prompt", "model"}:
                return Status(400, {"error": {"message": "Unknown parameter"}})
            self.pictures.append(body)
            self.may_finish.wait(15)
            prompt = f"{body['prompt']} {body.get('negative_prompt')}"
            return {"data": [{"b64_json": "" if self.fails else png(prompt, self.size)}]}
        if path == "/v1/audio/speech":
            self.clips.append(body)
            return Status(200, b"" if self.fails else wav())
        answer = super()._look_up(path, body)
        if answer and path == "/api/extra/version":
            answer |= {"txt2img": self.has_media, "tts": self.has_media}
        return answer
