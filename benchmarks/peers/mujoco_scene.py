"""MuJoCo on a bare scene, with shadows and 4x multisampling: SIDE_PX PICTURE.png. Prints frames a second."""

import sys
import time

import cv2
import mujoco
import numpy as np

SCENE = """
<mujoco>
  <visual>
    <global offwidth="{side}" offheight="{side}"/>
    <quality offsamples="4" shadowsize="1024"/>
    <headlight active="0"/>
  </visual>
  <asset>
    <texture name="retina" type="2d" builtin="checker" rgb1=".8 .3 .1" rgb2=".6 .2 .1" width="1024" height="1024"/>
    <material name="retina" texture="retina" texrepeat="8 8"/>
  </asset>
  <worldbody>
    <light pos="-1 .5 2" dir=".4 -.2 -1" cutoff="60" castshadow="true"/>
    <camera name="microscope" pos="0 0 3" fovy="35"/>
    <geom type="plane" size="2 2 2" material="retina"/>
    <body mocap="true"><geom type="capsule" fromto="0 0 .1 1.5 .4 1" size=".04" rgba=".7 .7 .7 1"/></body>
  </worldbody>
</mujoco>"""


def frames_a_second(side_px: int, picture: str) -> float:
    model = mujoco.MjModel.from_xml_string(SCENE.format(side=side_px))
    data, pixels = mujoco.MjData(model), np.empty((side_px, side_px, 3), np.uint8)
    with mujoco.Renderer(model, side_px, side_px) as renderer:

        def render(frame: int) -> None:
            data.mocap_pos[0, :2] = 0.2 * np.cos(frame / 10), 0.2 * np.sin(frame / 10)
            mujoco.mj_forward(model, data)
            renderer.update_scene(data, "microscope")
            renderer.render(out=pixels)

        render(0)
        frames, start = 0, time.perf_counter()
        while time.perf_counter() - start < 3:
            render(frames := frames + 1)
        rate = frames / (time.perf_counter() - start)
    cv2.imwrite(picture, pixels[..., ::-1])
    return rate


if __name__ == "__main__":
    print(frames_a_second(int(sys.argv[1]), sys.argv[2]))
