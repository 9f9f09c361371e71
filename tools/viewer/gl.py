"""Draws a scene with OpenGL. Importing this needs a display."""

import ctypes
from dataclasses import dataclass

import numpy as np
from pyglet import gl
from pyglet.graphics.shader import Shader, ShaderProgram

from ...ecs.fields import Array
from .scene import ACROSS_X, QUAD_COLUMNS, RED, U0, Scene, Texture, X

_VERTEX = """#version 330 core
layout(location = 0) in vec2 corner;
layout(location = 1) in vec4 edges;
layout(location = 2) in vec4 texels;
layout(location = 3) in vec4 colour;
uniform vec2 screen_size;
uniform vec2 texture_size;
out vec2 at;
flat out vec4 tint;

void main() {
    vec2 share = vec2(gl_VertexID & 1, (gl_VertexID >> 1) & 1);
    vec2 pixel = corner + share.x * edges.xy + share.y * edges.zw;
    gl_Position = vec4((pixel / screen_size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
    at = mix(texels.xy, texels.zw, share) / texture_size;
    tint = vec4(colour.rgb * colour.a, colour.a);
}
"""
_FRAGMENT = """#version 330 core
uniform sampler2D picture;
in vec2 at;
flat in vec4 tint;
out vec4 result;

void main() {
    result = texture(picture, at) * tint;
}
"""
_ATTRIBUTES = ((X, 2), (ACROSS_X, 4), (U0, 4), (RED, 4))
_TRIANGLES = np.array([0, 1, 2, 2, 1, 3], np.uint32)
_FLOAT = 4


@dataclass(slots=True)
class _Upload:
    name: gl.GLuint
    pixels: Array | None = None
    changes: int = 0


class Renderer:
    """Belongs to the GL context that is current when it is made."""

    def __init__(self) -> None:
        self._program = ShaderProgram(Shader(_VERTEX, "vertex"), Shader(_FRAGMENT, "fragment"))
        self._uploads: dict[Texture, _Upload] = {}
        self._array, self._buffers, self._room = gl.GLuint(), (gl.GLuint * 2)(), 0
        gl.glGenVertexArrays(1, self._array)
        gl.glGenBuffers(2, self._buffers)
        gl.glBindVertexArray(self._array)
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._buffers[0])
        gl.glBindBuffer(gl.GL_ELEMENT_ARRAY_BUFFER, self._buffers[1])
        for location, (column, count) in enumerate(_ATTRIBUTES):
            gl.glEnableVertexAttribArray(location)
            gl.glVertexAttribPointer(location, count, gl.GL_FLOAT, False, QUAD_COLUMNS * _FLOAT, column * _FLOAT)

    def draw(self, scene: Scene) -> None:
        gl.glViewport(0, 0, scene.width, scene.height)
        gl.glClearColor(*scene.backdrop)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)
        gl.glBindVertexArray(self._array)
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._buffers[0])
        self._program.use()
        self._program["screen_size"] = scene.width, scene.height
        for batch in scene.batches:
            self._bind(batch.texture)
            self._program["texture_size"] = batch.texture.pixels.shape[1::-1]
            self._draw_quads(batch.quads)
        for texture in self._uploads.keys() - {batch.texture for batch in scene.batches}:
            gl.glDeleteTextures(1, self._uploads.pop(texture).name)

    def _draw_quads(self, quads: Array) -> None:
        if len(quads) > self._room:
            self._room = 2 * len(quads)
            _fill(gl.GL_ELEMENT_ARRAY_BUFFER, 4 * np.arange(self._room, dtype=np.uint32)[:, None] + _TRIANGLES)
        # Four copies of each, and not instances, which software GL draws one at a time.
        _fill(gl.GL_ARRAY_BUFFER, np.repeat(quads, 4, axis=0))
        gl.glDrawElements(gl.GL_TRIANGLES, len(_TRIANGLES) * len(quads), gl.GL_UNSIGNED_INT, 0)

    def _bind(self, texture: Texture) -> None:
        if texture not in self._uploads:
            self._uploads[texture] = _Upload(gl.GLuint())
            gl.glGenTextures(1, self._uploads[texture].name)
        upload, target, form = self._uploads[texture], gl.GL_TEXTURE_2D, (gl.GL_RGBA, gl.GL_UNSIGNED_BYTE)
        gl.glBindTexture(target, upload.name)
        if upload.pixels is not texture.pixels:
            height, width = texture.pixels.shape[:2]
            gl.glTexImage2D(target, 0, gl.GL_RGBA8, width, height, 0, *form, _address(texture.pixels))
            for setting in (gl.GL_TEXTURE_MIN_FILTER, gl.GL_TEXTURE_MAG_FILTER):
                gl.glTexParameteri(target, setting, gl.GL_LINEAR if texture.smooth else gl.GL_NEAREST)
            for setting in (gl.GL_TEXTURE_WRAP_S, gl.GL_TEXTURE_WRAP_T):
                gl.glTexParameteri(target, setting, gl.GL_CLAMP_TO_EDGE)
        else:
            for x, y, width, height in texture.changes[upload.changes :]:
                part = texture.pixels[y : y + height, x : x + width].copy()
                gl.glTexSubImage2D(target, 0, x, y, width, height, *form, _address(part))
        upload.pixels, upload.changes = texture.pixels, len(texture.changes)


def _address(values: Array) -> ctypes.c_void_p:
    return values.ctypes.data_as(ctypes.c_void_p)


def _fill(buffer: int, values: Array) -> None:
    gl.glBufferData(buffer, values.nbytes, _address(values), gl.GL_STREAM_DRAW)
