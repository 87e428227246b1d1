"""All the raw OpenGL: one texture atlas, and one draw call for a frame's quads."""

import numpy as np
import pyglet
from numpy.typing import NDArray
from PIL import Image
from pyglet import gl
from pyglet.graphics.shader import Shader, ShaderProgram
from pyglet.image.atlas import TextureAtlas

from demo.shell.pen import Region

_ATLAS_SIDE = 2048
_INSET = 0.02  # texels: keeps a quad's edge from sampling its neighbour
_CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)], np.float32)

_VERTEX = """#version 330 core
in vec2 position; in vec2 texel; in vec4 tint;
out vec2 place; out vec4 color;
uniform vec2 size;
void main() {
    gl_Position = vec4((position / size * 2 - 1) * vec2(1, -1), 0, 1);
    place = texel;
    color = tint / 255;
}"""
_FRAGMENT = """#version 330 core
in vec2 place; in vec4 color;
out vec4 pixel;
uniform sampler2D atlas;
void main() { pixel = texelFetch(atlas, ivec2(place), 0) * color; }"""


class Screen:
    """A picture of a fixed `size`, as large as fits in the middle of the window."""

    def __init__(self, window: pyglet.window.BaseWindow, size: tuple[int, int]) -> None:
        self._window, self._size = window, size
        self._program = ShaderProgram(Shader(_VERTEX, "vertex"), Shader(_FRAGMENT, "fragment"))
        self._vertices = self._program.vertex_list(6, gl.GL_TRIANGLES)
        self.forget_images()

    def forget_images(self) -> None:
        self._atlas = TextureAtlas(_ATLAS_SIDE, _ATLAS_SIDE)
        self._regions: dict[int, tuple[Region, Image.Image]] = {}  # the image keeps its id taken

    def region_of(self, image: Image.Image) -> Region:
        if id(image) not in self._regions:
            data = pyglet.image.ImageData(*image.size, "RGBA", image.convert("RGBA").tobytes())
            part = self._atlas.add(data)
            right, bottom = part.x + part.width - _INSET, part.y + part.height - _INSET
            self._regions[id(image)] = (part.x + _INSET, part.y + _INSET, right, bottom), image
        return self._regions[id(image)][0]

    def to_picture(self, x: float, y: float) -> tuple[float, float]:
        """From a mouse event's place, which is in the window's units with y pointing up."""
        left, bottom, width, height = self._fitted(*self._window.get_size())
        return (x - left) / width * self._size[0], (1 - (y - bottom) / height) * self._size[1]

    def show(self, quads: NDArray[np.float32]) -> None:
        if self._vertices.count < 6 * len(quads):
            self._vertices.resize(12 * len(quads))
        corner, across, down, near, far = (quads[:, None, i : i + 2] for i in range(0, 10, 2))
        attributes = {
            "position": corner + across * _CORNERS[:, :1] + down * _CORNERS[:, 1:],
            "texel": near + (far - near) * _CORNERS,
            "tint": quads[:, 10:].repeat(6, axis=0),
        }
        for name, values in attributes.items():
            buffer = np.ctypeslib.as_array(getattr(self._vertices, name))
            buffer[: values.size], buffer[values.size :] = values.ravel(), 0

        # On a high-DPI screen the framebuffer has more pixels than the window has units.
        gl.glViewport(*map(round, self._fitted(*self._window.get_framebuffer_size())))
        gl.glClearColor(0, 0, 0, 1)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFunc(gl.GL_SRC_ALPHA, gl.GL_ONE_MINUS_SRC_ALPHA)
        self._atlas.texture.bind()
        with self._program:
            self._program["size"] = self._size
            self._vertices.draw(gl.GL_TRIANGLES)

    def capture(self) -> Image.Image:
        size = self._window.get_framebuffer_size()
        pixels = (gl.GLubyte * (4 * size[0] * size[1]))()
        gl.glReadPixels(0, 0, *size, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels)
        image = Image.frombytes("RGBA", size, bytes(pixels)).convert("RGB")
        return image.transpose(Image.Transpose.FLIP_TOP_BOTTOM)

    def _fitted(self, width: int, height: int) -> tuple[float, float, float, float]:
        zoom = max(min(width / self._size[0], height / self._size[1]), 1e-3)
        across, down = zoom * self._size[0], zoom * self._size[1]
        return (width - across) / 2, (height - down) / 2, across, down
